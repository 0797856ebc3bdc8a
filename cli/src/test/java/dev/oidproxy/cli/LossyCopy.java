package dev.oidproxy.cli;

import static org.awaitility.Awaitility.await;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.bson.RawBsonDocument;
import org.bson.types.ObjectId;

/** Five mixed writers, and a poller that copies their documents by paging through {@code _id}. */
final class LossyCopy {
    static final long SLOW = 0x70_0000_0000L;
    static final long TRANSACTIONAL = 0x30_0000_0000L;

    /** The server draws its generator at random, and its ids are lost only behind a higher one. */
    private static final long HIGHEST = 0xff_ffff_ffffL;

    /** Every BSON type but those that no server stores, and the values that plain JSON would change. */
    static final String FIELDS = """
            z: {$numberInt: '1'}, a: {$numberLong: '1'}, big: {$numberLong: '9007199254740993'},
            doubles: [{$numberDouble: '1.0'}, {$numberDouble: '-0.0'}, {$numberDouble: 'Infinity'}, 0.1, 4.9e-324],
            decimal: {$numberDecimal: '19.900'}, text: 'é\\u0000\\n\\u001b"😀\\u2028', yes: true, none: null,
            dates: [{$date: {$numberLong: '-62135596800001'}}, {$date: {$numberLong: '1700000000123'}}],
            binary: [{$binary: {base64: 'AAEC', subType: '80'}}, {$binary: {base64: 'AAAAAAAAAAAAAAAAAAAAAQ==', subType: '03'}},
                {$binary: {base64: 'AAAAAAAAAAAAAAAAAAAAAQ==', subType: '04'}}, {$binary: {base64: 'AAEC', subType: '02'}}],
            pattern: {$regularExpression: {pattern: '^a/b', options: 'im'}}, stamp: {$timestamp: {t: 4294967295, i: 2}},
            code: {$code: 'f()'}, scoped: {$code: 'g()', $scope: {x: 1}}, symbol: {$symbol: 's'}, gone: {$undefined: true},
            pointer: {$dbPointer: {'$ref': 'a.b', '$id': {'$oid': '000000000000000000000001'}}},
            ends: [{$minKey: 1}, {$maxKey: 1}], nested: {b: {}, a: [[]]}""";

    private interface Writer {
        void write() throws Exception;
    }

    private final MongoClient client;
    private final MongoCollection<RawBsonDocument> source;
    private final MongoCollection<RawBsonDocument> copy;
    private volatile ObjectId last = new ObjectId(new byte[12]);

    /**
     * The writers stop when so many have been overtaken, so that a busy machine only makes the test longer. Each takes
     * about a second, and a slow clock shows after three.
     */
    private volatile int transactionsLeft = 6;

    /** @param client that of the source, which must exist */
    LossyCopy(MongoClient client, MongoCollection<RawBsonDocument> source, MongoCollection<RawBsonDocument> copy) {
        this.client = client;
        this.source = source;
        this.copy = copy;
    }

    void fill() throws Exception {
        IdGenerator right = ids(HIGHEST, 0);
        IdGenerator slow = ids(SLOW, -5);
        IdGenerator transactional = ids(TRANSACTIONAL, 0);
        List<Writer> writers = List.of(
                () -> source.insertOne(document(right)),
                () -> source.insertOne(document(slow)),
                () -> source.insertMany(Collections.nCopies(5, RawBsonDocument.parse("{" + FIELDS + "}"))),
                () -> source.updateOne(
                        Filters.eq("_id", new ObjectId()),
                        Updates.set("key", UUID.randomUUID().toString()),
                        new UpdateOptions().upsert(true)),
                () -> transaction(transactional));
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<?>> writing = new ArrayList<>();
            writers.forEach(writer -> writing.add(threads.submit(() -> repeat(writer))));
            poll(writing);
            for (Future<?> done : writing) {
                done.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static IdGenerator ids(long generator, int offset) {
        return new IdGenerator(
                IdScheme.STANDARD,
                generator,
                0,
                InstantSource.offset(InstantSource.system(), Duration.ofSeconds(offset)));
    }

    private static RawBsonDocument document(IdGenerator ids) {
        return RawBsonDocument.parse("{_id: {$oid: '" + ids.next() + "'}, " + FIELDS + "}");
    }

    private void transaction(IdGenerator ids) {
        try (ClientSession session = client.startSession()) {
            session.withTransaction(() -> {
                source.insertMany(
                        session, Stream.generate(() -> document(ids)).limit(10).toList());
                long opened = Instant.now().getEpochSecond();
                await().pollInterval(Duration.ofMillis(20))
                        .atMost(Duration.ofSeconds(50))
                        .until(() -> last.getTimestamp() > opened);
                return session;
            });
            transactionsLeft--;
        } catch (RuntimeException e) {
            transactionsLeft = 0;
            throw e;
        }
    }

    private Void repeat(Writer writer) throws Exception {
        for (; transactionsLeft > 0; Thread.sleep(20)) {
            writer.write();
        }
        return null;
    }

    private void poll(List<Future<?>> writing) throws InterruptedException {
        for (boolean more = true; more; Thread.sleep(50)) {
            more = !writing.stream().allMatch(Future::isDone);
            List<RawBsonDocument> page = source.find(Filters.gt("_id", last))
                    .sort(Sorts.ascending("_id"))
                    .limit(1000)
                    .into(new ArrayList<>());
            if (!page.isEmpty()) {
                copy.insertMany(page);
                last = page.get(page.size() - 1).getObjectId("_id").getValue();
                more = true;
            }
        }
    }
}
