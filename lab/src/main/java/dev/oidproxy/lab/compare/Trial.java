package dev.oidproxy.lab.compare;

import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Text;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLException;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * One run of a scenario along one route: what a script works with. In JSON text, {@code @db} stands for the scratch
 * database and {@code @c} for the scenario's own collection.
 */
final class Trial implements AutoCloseable {
    private static final Duration ARRIVAL_PATIENCE = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(10);

    /** The server would not set the scene, for instance for lack of a privilege. */
    static final class Refused extends IOException {
        private static final long serialVersionUID = 1L;

        Refused(String message) {
            super(message);
        }
    }

    private final Route route;
    private final RawConnection direct;
    private final String collection;
    private final Masks masks;
    private final Transcript transcript;
    private final List<RawConnection> opened = new ArrayList<>();
    private final BsonArray sessions = new BsonArray();
    private Readback readback;
    private @Nullable RawConnection connection;
    private @Nullable Message streaming;
    private int replies;

    /** @param direct a connection that bypasses the proxy, whichever route this is */
    Trial(Route route, RawConnection direct, String collection, Masks masks) {
        this.route = route;
        this.direct = direct;
        this.collection = collection;
        this.masks = masks;
        transcript = new Transcript(masks);
        readback = new Readback(route.database(), json("{find: '@c'}"));
    }

    String database() {
        return route.database();
    }

    String collection() {
        return collection;
    }

    Masks masks() {
        return masks;
    }

    Transcript transcript() {
        return transcript;
    }

    BsonDocument json(String text) {
        return BsonDocument.parse(text.replace("@db", database()).replace("@c", collection));
    }

    List<BsonDocument> documents(String... texts) {
        return Arrays.stream(texts).map(this::json).toList();
    }

    OpMsg command(String text) {
        return OpMsg.command(database(), json(text));
    }

    OpMsg adminCommand(String text) {
        return OpMsg.command("admin", json(text));
    }

    /** An insert with the documents in a sequence. */
    OpMsg insert(String... documents) {
        return insert(documents(documents));
    }

    OpMsg insert(List<? extends BsonDocument> documents) {
        return OpMsg.insert(database(), collection, documents);
    }

    /** An insert with the documents in the body. */
    OpMsg insertInline(List<? extends BsonValue> documents) {
        return OpMsg.command(database(), json("{insert: '@c'}").append("documents", new BsonArray(documents)));
    }

    /** The {@code lsid} field of a new session, which is ended with the trial. */
    BsonDocument newSession() {
        BsonDocument id = new BsonDocument("id", new BsonBinary(UUID.randomUUID()));
        sessions.add(id);
        return new BsonDocument("lsid", id);
    }

    MongoClient driver() {
        return route.driver();
    }

    MongoClientSettings.Builder driverSettings() {
        return route.driverSettings();
    }

    MongoCollection<BsonDocument> collectionOf(MongoClient client) {
        return client.getDatabase(database()).getCollection(collection, BsonDocument.class);
    }

    RawConnection connection() throws IOException {
        return connection == null ? reconnect() : connection;
    }

    /** Goes on with a new, logged-in connection. */
    RawConnection reconnect() throws IOException {
        return adopt(route.connect());
    }

    /** Goes on with a connection on which nothing has been sent yet. */
    RawConnection reconnectAnonymously() throws IOException {
        return adopt(route.connectAnonymously());
    }

    private RawConnection adopt(RawConnection fresh) {
        opened.add(fresh);
        connection = fresh;
        return fresh;
    }

    /** Sets the scene along this route. The reply is not compared. */
    void prepare(OpMsg request) throws IOException {
        check(connection().run(request));
    }

    /** Sets the scene where the proxy does not see it. */
    void prepareDirectly(OpMsg request) throws IOException {
        check(direct.run(request));
    }

    private static void check(BsonDocument reply) throws Refused {
        if (reply.getNumber("ok").intValue() != 1) {
            throw new Refused("the server refused to set it up: "
                    + reply.getString("errmsg").getValue());
        }
    }

    /** Sends the request and records the reply. The result is empty if the connection was closed instead. */
    BsonDocument ask(OpMsg request) throws IOException {
        return ask(request.encode(connection().nextRequestId()));
    }

    BsonDocument ask(Message request) throws IOException {
        send(request.bytes());
        return hear();
    }

    /** As {@link #ask}, and goes on to the end of the cursor, which belongs to {@code database}. */
    void askAndFollow(String database, OpMsg request) throws IOException {
        Optional<BsonDocument> next = Cursors.getMore(ask(request));
        while (next.isPresent()) {
            next = Cursors.getMore(ask(OpMsg.command(database, next.get())));
        }
    }

    void send(OpMsg request) throws IOException {
        send(request.encode(connection().nextRequestId()).bytes());
    }

    /** Returns false if the peer closed the connection first, which the next read shows too. */
    boolean send(byte[] bytes) throws IOException {
        RawConnection open = connection();
        try {
            open.write(bytes);
            return true;
        } catch (SocketException | SSLException closed) {
            return false;
        }
    }

    /** Records the next reply with its framing, or that the connection was closed. */
    BsonDocument hear() throws IOException {
        String label = "reply " + ++replies;
        Optional<Message> next = connection().read();
        if (next.isEmpty()) {
            transcript.add(label, "none: the connection was closed");
            transcript.addCode(Scenario.CLOSED);
            streaming = null;
            return new BsonDocument();
        }
        Message reply = next.get();
        Message plain = reply.expanded();
        boolean chained = streaming != null && streaming.requestId() == reply.responseTo();
        BsonDocument body = plain.body();
        transcript.addReply(label, body);
        transcript.add(
                label + " framing",
                "opcode %d, flags %d, compressor %s, answers %s"
                        .formatted(
                                plain.opCode(),
                                plain.flags(),
                                reply.compressor().map(Text::label).orElse("none"),
                                chained ? "the reply before it" : "request " + reply.responseTo()));
        streaming = plain.moreToCome() ? reply : null;
        return body;
    }

    /** Whether the last reply announced another. */
    boolean moreToCome() {
        return streaming != null;
    }

    void note(String label, Object value) {
        transcript.add(label, masks.inText(value.toString()));
    }

    /** Waits for writes that have no reply. If they do not all arrive, the stored documents will show it. */
    void awaitStored(int count) throws IOException {
        long start = System.nanoTime();
        while (countStored() < count && System.nanoTime() - start < ARRIVAL_PATIENCE.toNanos()) {
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    int countStored() throws IOException {
        return direct.require(database(), json("{count: '@c', query: {_id: {$exists: true}}}"))
                .getNumber("n")
                .intValue();
    }

    /** Compares the results of this query, and not the whole of the scenario's collection. */
    void readBack(String database, BsonDocument find) {
        readback = new Readback(database, find);
    }

    Readback readback() {
        return readback;
    }

    @Override
    public void close() throws IOException {
        for (RawConnection each : opened) {
            each.close();
        }
        if (!sessions.isEmpty()) {
            // A transaction left open would hold up the removal of the scratch database.
            direct.run("admin", new BsonDocument("killSessions", sessions));
        }
    }
}
