package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.Wait;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonObjectId;
import org.bson.BsonString;

/** A collection of day-old documents, and a reader that pages through them by {@code _id} while writers add more. */
final class Paging {
    static final String COLLECTION = "orders";
    static final int LIMIT = 1000;
    private static final int WRITE_PAUSE_MILLIS = 5;

    private final long dayAgo = Instant.now().minus(Duration.ofDays(1)).getEpochSecond();
    private final int pages;
    private volatile boolean writing;

    Paging(RawConnection server, int pages) throws IOException {
        this.pages = pages;
        for (int page = 0; page < pages; page++) {
            insert(
                    server,
                    IntStream.rangeClosed(page * LIMIT + 1, (page + 1) * LIMIT)
                            .mapToObj(n -> json("{_id: {$oid: '%s'}}", id(n)))
                            .toList());
        }
    }

    /** That of the nth old document, counted from 1. */
    Oid id(int n) {
        return Oid.of(dayAgo + n / LIMIT, 0x11_2233_4455L, n % LIMIT);
    }

    /** The seconds that it takes to read every old document. The writers use the same hop. */
    double time(Hop hop, int firstBatch) throws IOException, InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (RawConnection reader = hop.greet();
                RawConnection one = hop.greet();
                RawConnection other = hop.greet()) {
            writing = true;
            List<Future<Void>> writers = List.of(threads.submit(writer(one)), threads.submit(writer(other)));
            long start = System.nanoTime();
            for (int page = 0; page < pages; page++) {
                read(reader, page, firstBatch);
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            writing = false;
            for (Future<Void> writer : writers) {
                writer.get();
            }
            return seconds;
        } finally {
            threads.shutdownNow();
        }
    }

    private void read(RawConnection reader, int page, int firstBatch) throws IOException {
        BsonDocument find = json(
                "{find: '%s', filter: {_id: {$gt: {$oid: '%s'}}}, sort: {_id: 1}, limit: %d, batchSize: %d}",
                COLLECTION, id(page * LIMIT), LIMIT, firstBatch);
        BsonDocument cursor = reader.require(Work.DATABASE, find).getDocument("cursor");
        BsonArray batch = cursor.getArray("firstBatch");
        if (firstBatch < LIMIT) {
            BsonDocument more =
                    new BsonDocument("getMore", cursor.get("id")).append("collection", new BsonString(COLLECTION));
            batch = reader.require(Work.DATABASE, more).getDocument("cursor").getArray("nextBatch");
        }
        BsonObjectId last = batch.get(batch.size() - 1).asDocument().getObjectId("_id");
        if (!Oid.parse(last.getValue().toHexString()).equals(id((page + 1) * LIMIT))) {
            throw new IOException("page " + page + " ended at the wrong document, " + last.getValue());
        }
    }

    private Callable<Void> writer(RawConnection connection) {
        return () -> {
            while (writing) {
                insert(connection, List.of(new BsonDocument("_id", new BsonObjectId())));
                Wait.millis(WRITE_PAUSE_MILLIS);
            }
            return null;
        };
    }

    private static void insert(RawConnection connection, List<BsonDocument> ids) throws IOException {
        BsonDocument reply = connection.run(OpMsg.insert(
                Work.DATABASE,
                COLLECTION,
                ids.stream().map(id -> Documents.join(id, Work.DOCUMENT)).toList()));
        if (!reply.isNumber("n") || reply.getNumber("n").intValue() != ids.size()) {
            throw new IOException("an insert failed: " + reply.toJson());
        }
    }
}
