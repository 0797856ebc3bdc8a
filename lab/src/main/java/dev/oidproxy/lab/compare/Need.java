package dev.oidproxy.lab.compare;

import dev.oidproxy.lab.compare.ServerInfo.Topology;
import dev.oidproxy.lab.wire.Compressor;
import java.util.function.Predicate;

/** Something that a scenario asks of the server. */
record Need(String description, Predicate<ServerInfo> test) {
    static final Need NOTHING = new Need("nothing", server -> true);
    static final Need V4_4 = new Need("MongoDB 4.4 or later", server -> server.wireVersion() >= 9);
    static final Need V5 = new Need("MongoDB 5.0 or later", server -> server.wireVersion() >= 13);
    static final Need V6 = new Need("MongoDB 6.0 or later", server -> server.wireVersion() >= 17);
    static final Need V8 = new Need("MongoDB 8.0 or later", server -> server.wireVersion() >= 25);
    static final Need CLUSTER =
            new Need("a replica set or sharded cluster", server -> server.topology() != Topology.STANDALONE);
    static final Need SHARDS = new Need("a sharded cluster", server -> server.topology() == Topology.SHARDED_CLUSTER);

    static Need compressor(Compressor compressor) {
        return new Need(
                "a server with the " + compressor.wireName() + " compressor",
                server -> server.compressors().contains(compressor.wireName()));
    }

    Need and(Need other) {
        return new Need(description + " and " + other.description, test.and(other.test));
    }
}
