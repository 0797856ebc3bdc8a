package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

/** A rough measure of what the extra hop costs: inserts of 200-byte documents without ids, on one connection. */
public record Speed(Figures direct, Figures proxy) {
    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 5;
    private static final int SINGLES_PER_ROUND = 400;
    private static final int BATCHES_PER_ROUND = 5;
    private static final int BATCH_SIZE = 1000;
    private static final int DOCUMENT_SIZE = 200;

    /** Ends a round early, so that a distant server does not take minutes. */
    private static final Duration ROUND_LIMIT = Duration.ofMillis(400);

    /** The latencies are those of single inserts. */
    public record Figures(long p50Micros, long p99Micros, long insertsPerSecond, long batchedDocumentsPerSecond) {}

    /** The two routes take turns, so that a change in the server's load falls on both. */
    static Speed measure(Route direct, Route proxy, Scratch scratch) throws IOException {
        try (RawConnection toServer = direct.connect();
                RawConnection toProxy = proxy.connect()) {
            Samples directly = new Samples(toServer, direct.database());
            Samples proxied = new Samples(toProxy, proxy.database());
            for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
                directly.round(scratch, round >= 0);
                proxied.round(scratch, round >= 0);
            }
            return new Speed(directly.figures(), proxied.figures());
        }
    }

    private static final class Samples {
        private final RawConnection connection;
        private final String database;
        private final List<Long> singles = new ArrayList<>();
        private final List<Long> batches = new ArrayList<>();

        Samples(RawConnection connection, String database) {
            this.connection = connection;
            this.database = database;
        }

        void round(Scratch scratch, boolean counts) throws IOException {
            List<Long> single = scratch.use(() -> time(1, SINGLES_PER_ROUND));
            List<Long> batch = scratch.use(() -> time(BATCH_SIZE, BATCHES_PER_ROUND));
            if (counts) {
                singles.addAll(single);
                batches.addAll(batch);
            }
        }

        private List<Long> time(int size, int times) throws IOException {
            BsonDocument document = Documents.padded(json("{n: 1}"), DOCUMENT_SIZE);
            Message request = OpMsg.insert(database, "oidproxy_speed", Collections.nCopies(size, document))
                    .withFields(json("{writeConcern: {w: 1}}"))
                    .encode(1);
            byte[] bytes = request.bytes();
            List<Long> nanos = new ArrayList<>();
            long begin = System.nanoTime();
            while (nanos.size() < times && System.nanoTime() - begin < ROUND_LIMIT.toNanos()) {
                long start = System.nanoTime();
                connection.write(bytes);
                Message reply = connection.receive();
                nanos.add(System.nanoTime() - start);
                if (!new BsonInt32(size).equals(reply.body().get("n"))) {
                    throw new IOException(
                            "an insert was answered with " + reply.body().toJson());
                }
            }
            return nanos;
        }

        Figures figures() {
            Collections.sort(singles);
            return new Figures(
                    singles.get(singles.size() / 2) / 1000,
                    singles.get(singles.size() * 99 / 100) / 1000,
                    perSecond(singles, 1),
                    perSecond(batches, BATCH_SIZE));
        }

        private static long perSecond(List<Long> nanos, int each) {
            return Math.round(1e9
                    * each
                    * nanos.size()
                    / nanos.stream().mapToLong(Long::longValue).sum());
        }
    }
}
