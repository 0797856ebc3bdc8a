package dev.oidproxy.lab.compare;

import java.util.List;

/** What the server under comparison is, and so what it can do. */
public record ServerInfo(String version, int wireVersion, Topology topology, List<String> compressors) {
    public enum Topology {
        STANDALONE,
        REPLICA_SET,
        SHARDED_CLUSTER
    }
}
