package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoInterruptedException;
import com.mongodb.MongoSocketException;
import com.mongodb.ServerAddress;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCursor;
import com.mongodb.connection.ServerDescription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.jspecify.annotations.Nullable;

/**
 * One cursor, read ahead on a thread of its own. So the server works on the next batch while this one is analysed, and
 * a server that freezes can be left behind. A change stream's empty batch comes as a document with only its token.
 */
final class Feed implements AutoCloseable {
    private static final int CHUNK_BYTES = 256 << 10;

    /** Room for the largest reply. */
    private static final int CHUNKS = 64;

    private static final int GLANCE_MILLIS = 200;

    private record Chunk(
            List<RawBsonDocument> documents,
            boolean last,
            @Nullable Throwable failure) {}

    private final MongoClient client;
    private final List<ServerAddress> answering;
    private final BlockingQueue<Chunk> chunks;
    private Iterator<RawBsonDocument> current = Collections.emptyIterator();
    private boolean ended;
    private volatile boolean closed;

    /** @param sharing how many feeds are open at once, and share the room */
    Feed(MongoClient client, int sharing, Function<ClientSession, MongoCursor<RawBsonDocument>> open) {
        this.client = client;
        this.answering = answering();
        this.chunks = new ArrayBlockingQueue<>(Math.max(1, CHUNKS / sharing));
        Thread thread = new Thread(() -> fetch(open), "oidproxy-fetcher");
        thread.setDaemon(true);
        thread.start();
    }

    /** Null at the end. It throws what the driver threw. */
    @Nullable
    RawBsonDocument next() {
        while (!current.hasNext()) {
            if (ended) {
                return null;
            }
            Chunk chunk = take();
            if (chunk.failure() instanceof Error error) {
                throw error;
            } else if (chunk.failure() instanceof RuntimeException failure) {
                throw failure;
            }
            ended = chunk.last();
            current = chunk.documents().iterator();
        }
        return current.next();
    }

    /** The thread closes the cursor when the server has answered what it last asked. */
    @Override
    public void close() {
        closed = true;
        chunks.clear();
    }

    /** A search of a long oplog may be silent for minutes, so no timeout tells a frozen server. The heartbeats do. */
    private Chunk take() {
        try {
            while (true) {
                Chunk chunk = chunks.poll(GLANCE_MILLIS, TimeUnit.MILLISECONDS);
                if (chunk != null) {
                    return chunk;
                }
                List<ServerAddress> still = answering();
                for (ServerAddress server : answering) {
                    if (!still.contains(server)) {
                        throw new MongoSocketException("it no longer answers", server);
                    }
                }
                still.stream().filter(server -> !answering.contains(server)).forEach(answering::add);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new MongoInterruptedException("reading was interrupted", e);
        }
    }

    private List<ServerAddress> answering() {
        return new ArrayList<>(client.getClusterDescription().getServerDescriptions().stream()
                .filter(ServerDescription::isOk)
                .map(ServerDescription::getAddress)
                .toList());
    }

    private void fetch(Function<ClientSession, MongoCursor<RawBsonDocument>> open) {
        Throwable failure = null;
        try (ClientSession session = client.startSession();
                MongoCursor<RawBsonDocument> cursor = open.apply(session)) {
            while (!closed && (cursor.available() > 0 || cursor.getServerCursor() != null)) {
                hand(new Chunk(chunk(cursor), false, null));
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        hand(new Chunk(List.of(), true, failure));
    }

    private static List<RawBsonDocument> chunk(MongoCursor<RawBsonDocument> cursor) {
        List<RawBsonDocument> documents = new ArrayList<>();
        int bytes = 0;
        do {
            RawBsonDocument document = cursor.tryNext();
            if (document != null) {
                documents.add(document);
                bytes += document.getByteBuffer().remaining();
            } else if (cursor instanceof MongoChangeStreamCursor<?> stream && stream.getResumeToken() != null) {
                documents.add(
                        new RawBsonDocument(new BsonDocument("_id", stream.getResumeToken()), new BsonDocumentCodec()));
            }
        } while (bytes < CHUNK_BYTES && cursor.available() > 0);
        return documents;
    }

    private void hand(Chunk chunk) {
        try {
            boolean taken = false;
            while (!closed && !taken) {
                taken = chunks.offer(chunk, GLANCE_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            closed = true;
        }
    }
}
