package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** What a replica set does in a second, by its primary's own counters. They include what its secondaries ask of it. */
final class StoreMeter implements AutoCloseable {
    private static final String RUNS = "oidproxy_fleet_runs";

    enum Figure {
        WRITES("Writes/s"),
        READS("Reads/s"),
        DOCUMENTS("Documents returned/s"),
        BYTES_IN("In, KB/s"),
        BYTES_OUT("Out, KB/s"),
        OPLOG("Oplog, KB/s"),
        PRIMARY_CPU("CPU of the primary, ms/s"),
        SET_CPU("CPU of the whole set, ms/s");

        final String heading;

        Figure(String heading) {
            this.heading = heading;
        }
    }

    /** @param cpu of each server, the primary first */
    record Reading(long nanos, BsonDocument status, List<CpuTime> cpu) {
        private double growth(Reading before, String... path) {
            return at(path).asNumber().doubleValue()
                    - before.at(path).asNumber().doubleValue();
        }

        private BsonValue at(String... path) {
            BsonValue value = status;
            for (String field : path) {
                value = Objects.requireNonNull(value.asDocument().get(field), field);
            }
            return value;
        }
    }

    private final MongoClient client;
    private final List<ProcessHandle> servers = new ArrayList<>();
    private final List<String> addresses;

    StoreMeter(ReplicaSet set) {
        client = set.client();
        addresses = set.addresses();
        List<ServerProcess> members = new ArrayList<>(set.secondaries());
        members.add(0, set.primary());
        members.forEach(member -> servers.add(ProcessHandle.of(member.pid()).orElseThrow()));
    }

    String uri(String database) {
        return "mongodb://" + String.join(",", addresses) + "/" + database + "?replicaSet=" + ReplicaSet.NAME;
    }

    long members(String database) {
        return client.getDatabase(database).getCollection(RUNS).countDocuments();
    }

    double meanDocumentBytes(String database) {
        return sizes(database, RUNS, json("{$match: {}}"), "$avg");
    }

    Reading read() throws IOException {
        BsonDocument status = client.getDatabase("admin").runCommand(json("{serverStatus: 1}"), BsonDocument.class);
        long nanos = System.nanoTime();
        List<CpuTime> cpu = new ArrayList<>();
        for (ProcessHandle server : servers) {
            cpu.add(CpuTime.of(server));
        }
        return new Reading(nanos, status, cpu);
    }

    /** This reads the oplog, so call it after the last round. */
    Map<Figure, Double> between(Reading from, Reading to) {
        Map<Figure, Double> rates = new EnumMap<>(Figure.class);
        for (Figure figure : Figure.values()) {
            rates.put(figure, amount(figure, from, to) * 1e9 / (to.nanos - from.nanos));
        }
        return rates;
    }

    private double amount(Figure figure, Reading from, Reading to) {
        return switch (figure) {
            case WRITES -> to.growth(from, "metrics", "commands", "findAndModify", "total");
            case READS -> to.growth(from, "metrics", "commands", "find", "total");
            case DOCUMENTS -> to.growth(from, "metrics", "document", "returned");
            case BYTES_IN -> to.growth(from, "network", "bytesIn") / 1024;
            case BYTES_OUT -> to.growth(from, "network", "bytesOut") / 1024;
            case OPLOG -> oplogBytes(from, to) / 1024;
            case PRIMARY_CPU -> cpuMillis(from, to, 1);
            case SET_CPU -> cpuMillis(from, to, servers.size());
        };
    }

    private static double cpuMillis(Reading from, Reading to, int servers) {
        long nanos = 0;
        for (int i = 0; i < servers; i++) {
            nanos += to.cpu.get(i).since(from.cpu.get(i));
        }
        return nanos / 1e6;
    }

    private double oplogBytes(Reading from, Reading to) {
        String[] last = {"repl", "lastWrite", "opTime", "ts"};
        BsonDocument range = new BsonDocument("$gt", from.at(last)).append("$lte", to.at(last));
        return sizes("local", "oplog.rs", new BsonDocument("$match", new BsonDocument("ts", range)), "$sum");
    }

    /** The sum or the mean of the sizes of the documents that match; 0 if none does. */
    private double sizes(String database, String collection, BsonDocument match, String operator) {
        BsonDocument sizes = client.getDatabase(database)
                .getCollection(collection, BsonDocument.class)
                .aggregate(List.of(match, json("{$group: {_id: 0, bytes: {%s: {$bsonSize: '$$ROOT'}}}}", operator)))
                .first();
        return sizes == null ? 0 : sizes.getNumber("bytes").doubleValue();
    }

    @Override
    public void close() {
        client.close();
    }
}
