package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --documents} and {@code --copy} on a standalone server, at their edges. */
class DocumentsIT {
    private static MongoClient client;

    private final String uri = TestServers.shared().uri();
    private final String database = TestServers.newDatabase();
    private final String ns = database + ".orders";
    private final MongoCollection<Document> orders =
            client.getDatabase(database).getCollection("orders");

    @TempDir
    private Path work;

    @BeforeAll
    static void connect() {
        client = TestServers.shared().client();
    }

    @AfterAll
    static void disconnect() {
        client.close();
    }

    private static ObjectId id(int number) {
        return new ObjectId(Oid.of(1_700_000_000L + number / 100, 7, number).toString());
    }

    private static List<Document> documents(IntStream numbers) {
        return numbers.mapToObj(number -> new Document("_id", id(number))).toList();
    }

    private String list(IntStream numbers) throws IOException {
        List<String> lines = numbers.mapToObj(n -> id(n).toHexString()).toList();
        return Files.write(work.resolve("ids.txt"), lines).toString();
    }

    @Test
    void eachIsPrintedOnceAndThoseSinceDeletedAreCounted() throws IOException {
        orders.insertMany(documents(IntStream.range(0, 2500)));
        orders.deleteMany(Filters.in("_id", id(0), id(1000), id(2499)));
        String twice = list(IntStream.range(0, 5000).map(n -> n % 2500));

        Invocation run = Invocation.of("export", "--ids", twice, "--ns", ns, "--documents", uri);

        assertThat(run.out().lines()).hasSize(2497).isSorted().doesNotHaveDuplicates();
        assertThat(run.err()).contains("Printed 2,497 documents of " + ns + "; 3 deleted since.");
    }

    @Test
    void theWrongServerIsNoMassDeletion() throws IOException {
        try (ServerProcess empty = ServerProcess.standalone(ServerOptions.forTests())) {
            Invocation run = Invocation.of("export", SampleLog.write(work), "--missed", "--documents", empty.uri());

            assertThat(run.status()).isEqualTo(Exit.COULD_NOT_RUN);
            assertThat(run.err()).contains("has no collection shop.orders");
        }
    }

    @Test
    void twoCollectionsAreNotPrintedAsOne() {
        orders.insertOne(new Document());
        client.getDatabase(database).getCollection("users").insertOne(new Document());

        Invocation run = Invocation.of("export", uri, "--ns", database + ".*", "--documents");

        assertThat(run.status()).isEqualTo(Exit.USAGE);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("name one with --ns");
    }

    @Test
    void whatCannotBePrintedExactlyIsTold() {
        BsonDocument lookalike = new BsonDocument("x", new BsonDocument("$numberInt", new BsonString("1")));
        orders.withDocumentClass(BsonDocument.class).insertOne(lookalike);
        orders.insertOne(new Document("_id", "text"));

        Invocation run = Invocation.of("export", uri, "--ns", ns, "--documents");

        assertThat(run.err())
                .contains("cannot hold 1 document exactly, the first being "
                        + lookalike.getObjectId("_id").getValue())
                .contains("left out 1 document whose _id is no ObjectId");
    }

    @Test
    void aLargeDocumentIsWhole() {
        orders.insertOne(new Document("_id", id(1)).append("data", new byte[15 << 20]));

        String printed = Invocation.of("export", uri, "--ns", ns, "--documents").out();

        assertThat(RawBsonDocument.parse(printed).getBinary("data").getData().length)
                .isEqualTo(15 << 20);
    }

    @Test
    void aCopyOfSeveralPagesIsFoundInTheDatabaseOfItsString() {
        String other = TestServers.newDatabase();
        List<Integer> lacking = List.of(0, 19_999, 20_000, 20_003, 20_999);
        orders.insertMany(documents(IntStream.range(0, 21_000)));
        client.getDatabase(other)
                .getCollection("orders")
                .insertMany(documents(IntStream.range(0, 21_000).filter(n -> !lacking.contains(n))));

        Invocation run = Invocation.of("export", uri, "--ns", ns, "--missed", "--copy", uri + "/" + other);

        assertThat(run.rows().stream().map(row -> new ObjectId(row.get("id").asString())))
                .containsExactlyElementsOf(lacking.stream().map(DocumentsIT::id).toList());
        assertThat(run.rows().stream().map(row -> row.get("cause").asString()))
                .containsExactly("unexplained", "unexplained", "unexplained", "unexplained", "newer");
    }

    @Test
    void aCollectionIsNotComparedWithItself() {
        orders.insertOne(new Document());

        Invocation run = Invocation.of("report", uri, "--ns", ns, "--copy", uri);

        assertThat(run.status()).isEqualTo(Exit.USAGE);
        assertThat(run.err()).contains("--copy names the source itself");
    }
}
