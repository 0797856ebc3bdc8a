package dev.oidproxy.cli;

import static dev.oidproxy.audit.Origin.CLIENT;
import static dev.oidproxy.audit.Origin.SERVER;
import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.Outcome.UNCONFIRMED;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Made-up logs against a real server, for what would take a proxy minutes. Seconds count from {@link #START}. */
class VerifyPeriodIT {
    private static final long START = 1_700_000_000L;
    private static final long APP = 0xa0;
    private static final long STRANGER = 0x0b;
    private static final long MONGOD = 0x5e;

    private static MongoClient client;

    private final String database = TestServers.newDatabase();
    private final MongoCollection<Document> orders =
            client.getDatabase(database).getCollection("orders");
    private final List<Event> events = new ArrayList<>();
    private String app = "shop";
    private long fileSize = 1 << 20;
    private long seq;
    private long microsToReply = 1000;

    @TempDir
    private Path log;

    @BeforeAll
    static void connect() {
        client = TestServers.shared().client();
    }

    @AfterAll
    static void disconnect() {
        client.close();
    }

    @Test
    void onlySecondsInWhichAProxyWasLoggingAreJudged() throws IOException {
        events.add(new Event.Gap(at(14), at(12), 1, 1));
        proxyRan(10, 20);
        proxyRan(30, 40);
        proxyRan(35, 37, "other.*");
        IntStream.of(9, 10, 11, 12, 14, 15, 20, 21, 30, 31, 36, 40, 41)
                .forEach(second -> store(second, STRANGER, 0, 1));

        Verified verified = verify();

        assertThat(seconds(verified)).containsExactly(11L, 15L, 20L, 31L, 40L);
        assertThat(verified.count("undecided")).isEqualTo(6);
        assertThat(verified.notes()).contains("could not be written", "logged only other.*");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void whatWasInAMissingFileIsNoBypass(int file) throws IOException {
        fileSize = 8192;
        IntStream.range(1, 200).forEach(second -> logged(second, store(second, APP, second, 1), 1, CLIENT, STORED));
        proxyRan(0, 200);
        store(199, STRANGER, 0, 1);
        try (Stream<Path> files = Files.list(log)) {
            Files.delete(files.sorted().toList().get(file));
        }

        Verified verified = verify();

        assertThat(seconds(verified)).containsExactly(199L);
        assertThat(verified.count("undecided")).isPositive().isEqualTo(199 - verified.count("checked"));
    }

    @Test
    void whatWasInFlightAtACrashIsNoBypass() throws IOException {
        logged(5, store(5, APP, 0, 1), 1, CLIENT, STORED);
        proxyRan(0, 5);
        try (Stream<Path> files = Files.list(log)) {
            Path file = files.findFirst().orElseThrow();
            Files.write(
                    file,
                    Files.readAllLines(file).stream()
                            .takeWhile(line -> !line.contains("\"end\""))
                            .toList());
        }
        store(5, APP, 1, 1);
        Oid stranger = store(5, STRANGER, 0, 1);

        assertThat(verify().ids("unlogged")).containsExactly(stranger.toString());
    }

    @Test
    void aFastClockDoesNotMakeOldDataABypass() throws IOException {
        app = SampleLog.HOSTILE;
        store(55, APP, 0, 1);
        logged(1, store(61, APP, 1, 1), 1, CLIENT, STORED);
        store(70, APP, 2, 1);
        proxyRan(0, 100);

        assertThat(seconds(verify())).containsExactly(70L);
        assertThat(text().out()).contains("which also uses the proxy").doesNotContain("\u001b", "\u202e");
    }

    @ParameterizedTest(name = "the server names its generator: {0}")
    @ValueSource(booleans = {true, false})
    void idsOfTheServerAreComparedByNumber(boolean named) throws IOException {
        events.add(new Event.Server(at(0), "db:27017", false, named ? MONGOD : null, 0));
        logged(2, null, 10, SERVER, STORED);
        store(2, MONGOD, 0, 7);
        Oid stranger = store(2, STRANGER, 0, 2);
        logged(5, null, 10, SERVER, STORED);
        store(5, MONGOD, 10, 14);
        Oid direct = store(8, MONGOD, 30, 1);
        logged(11, null, 5, SERVER, UNCONFIRMED);
        Oid late = store(14, MONGOD, 40, 1);
        logged(20, null, 1, SERVER, STORED);
        store(20, MONGOD, 50, 1);
        proxyRan(0, 30);

        Verified verified = verify();

        assertThat(verified.ids("absent")).containsExactly("3");
        assertThat(verified.ids("unlogged"))
                .containsExactly(stranger.toString(), stranger.plus(1).toString(), "4", direct.toString());
        assertThat(verified.ids("present")).containsExactly(late.toString());
        assertThat(verified.notes().contains("taken to be 000000005e")).isEqualTo(!named);
    }

    @ParameterizedTest(name = "{0} writes")
    @ValueSource(ints = {1, 3})
    void olderIdsOfTheServerInTheFirstSecondMakeNoLaterOneABypass(int writes) throws IOException {
        events.add(new Event.Server(at(0), "db:27017", false, MONGOD, 0));
        store(0, MONGOD, 0, 7);
        microsToReply = Micros.SECOND;
        for (int second = 0; second < writes; second++) {
            logged(second, null, 10, SERVER, STORED);
            store(second + 1, MONGOD, 100 * (second + 1), 10);
        }
        Oid direct = store(8, MONGOD, 900, 1);
        proxyRan(0, 10);

        Verified verified = verify();

        assertThat(verified.ids("unlogged")).containsExactly(direct.toString());
        assertThat(verified.count("undecided")).isEqualTo(7);
        assertThat(verified.count("absent")).isZero();
    }

    @Test
    void anUpsertThatHidItsIdExcusesOneDocument() throws IOException {
        logged(2, new Run(null, 1, IdType.MISSING, Origin.UNKNOWN, STORED, 0, false, false));
        store(2, STRANGER, 0, 1);
        store(4, STRANGER, 1, 1);
        proxyRan(0, 5);

        assertThat(seconds(verify())).containsExactly(4L);
    }

    @Test
    void aRefusedWriteDoesNotExplainADocument() throws IOException {
        logged(2, store(2, APP, 0, 1), 1, CLIENT, Outcome.FAILED);
        logged(3, Oid.of(START + 3, APP, 1), 1, CLIENT, UNCONFIRMED);
        proxyRan(0, 5);

        Verified verified = verify();

        assertThat(verified.rows()).hasSize(1);
        assertThat(seconds(verified)).containsExactly(2L);
    }

    @Test
    void fromAndToNarrowBothSides() throws IOException {
        for (int second : new int[] {1, 10, 19}) {
            logged(second, Oid.of(START + second, APP, second), 1, CLIENT, STORED);
            store(second, STRANGER, 0, 1);
        }
        logged(19, store(11, APP, 20, 1), 1, CLIENT, STORED);
        proxyRan(0, 20);

        Verified verified = verify("--from", "" + (START + 5), "--to", "" + (START + 15));

        assertThat(verified.ids("absent"))
                .containsExactly(Oid.of(START + 10, APP, 10).toString());
        assertThat(seconds(verified)).containsExactly(10L);
        assertThat(text("--from", "2030-01-01").err()).contains("the log is of 2023-11-14 22:13:20 to 22:13:40 UTC");
    }

    @Test
    void aViewIsNotCheckedAndAMissingCollectionIsNamed() throws IOException {
        logged(1, Oid.of(START + 1, APP, 0), 2, CLIENT, STORED);
        proxyRan(0, 5);
        assertThat(verify().notes()).contains("The database has no " + database + ".orders");

        client.getDatabase(database).createView("orders", "other", List.of());
        assertThat(text().status()).isEqualTo(Exit.COULD_NOT_RUN);
        assertThat(text().err()).contains("no index of ids");
    }

    @Test
    void aScanGoesOnWhereItsConnectionBroke() throws IOException {
        logged(1, store(1, APP, 0, 100_010), 100_011, CLIENT, STORED);
        proxyRan(0, 5);
        String failPoint = "{configureFailPoint: 'failCommand', mode: %s,"
                + " data: {failCommands: ['getMore'], closeConnection: true}}";
        client.getDatabase("admin").runCommand(Document.parse(failPoint.formatted("'alwaysOn'")));
        try {
            Verified verified = verify();

            assertThat(verified.rows()).hasSize(1);
            assertThat(verified.ids("absent"))
                    .containsExactly(Oid.of(START + 1, APP, 100_010).toString());
        } finally {
            client.getDatabase("admin").runCommand(Document.parse(failPoint.formatted("'off'")));
            orders.drop();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "verify dir",
                "verify --db mongodb://ann:secret@HOST",
                "verify dir --db ann:secret@HOST",
                "verify mongodb://ann:secret@HOST --db mongodb://HOST",
                "verify dir --db mongodb://HOST --app shop"
            })
    void wrongUsageIsRefusedAndShowsNoPassword(String line) {
        Invocation run = Invocation.of(
                line.replace("HOST", TestServers.shared().addresses().get(0)).split(" "));

        assertThat(run.status()).as(run.err()).isEqualTo(Exit.USAGE);
        assertThat(run.err()).doesNotContain("secret");
    }

    private Verified verify(String... options) {
        return Verified.of(log, TestServers.shared().uri(), with(options));
    }

    private Invocation text(String... options) {
        Stream<String> command =
                Stream.of("verify", log.toString(), "--db", TestServers.shared().uri());
        return Invocation.of(Stream.concat(command, Stream.of(with(options))).toArray(String[]::new));
    }

    private String[] with(String... options) {
        return Stream.concat(Stream.of("--ns", database + ".*"), Stream.of(options))
                .toArray(String[]::new);
    }

    private static List<Long> seconds(Verified verified) {
        return verified.ids("unlogged").stream()
                .map(id -> Oid.parse(id).seconds() - START)
                .toList();
    }

    /** Returns the first id. */
    private Oid store(int second, long generator, int counter, int count) {
        Oid first = Oid.of(START + second, generator, counter);
        orders.insertMany(IntStream.range(0, count)
                .mapToObj(i -> new Document("_id", new ObjectId(first.plus(i).toString())))
                .toList());
        return first;
    }

    private void logged(int second, Oid first, int count, Origin origin, Outcome outcome) {
        logged(second, Run.of(first, count, origin, outcome));
    }

    private void logged(int second, Run run) {
        seq++;
        Timing timing = new Timing(seq, seq + 1, at(second), at(second) + microsToReply);
        Client sender = new Client(1, "10.0.0.1:4000", app, null, null);
        events.add(new Event.Write(
                timing,
                sender,
                "insert",
                database + ".orders",
                null,
                null,
                true,
                0,
                0,
                null,
                1,
                1,
                List.of(run),
                new Layout(false, null)));
    }

    /** Writes the events so far as the log of one process. */
    private void proxyRan(int from, int to, String... namespaces) throws IOException {
        Event.Start start =
                new Event.Start(at(from), "proxy" + from, "1", "assign", "standard", 0x9c, List.of(namespaces));
        AuditLog.Options options = new AuditLog.Options(log, fileSize, null, null);
        AtomicLong clock = new AtomicLong(at(from));
        try (AuditLog file = AuditLog.open(options, start, () -> Micros.instant(clock.get()))) {
            for (Event event : events) {
                clock.set(event.time());
                file.append(event);
                // As on a slow disk, a seal is dated later than the lines that follow it.
                if (Micros.instant(event.time()).getEpochSecond() % 20 == 0) {
                    file.flush();
                }
            }
            file.flush();
            clock.set(at(to));
        }
        events.clear();
    }

    private static long at(int second) {
        return (START + second) * Micros.SECOND + 300_000;
    }
}
