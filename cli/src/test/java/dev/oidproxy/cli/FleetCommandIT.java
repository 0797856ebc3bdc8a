package dev.oidproxy.cli;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Real processes, and a store that demands the login and the role which the manual gives. */
@Tag("clusters")
class FleetCommandIT {
    private static final String PASSWORD = "p@ss w/rd+%s3cret";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    static Path directory;

    @AutoClose
    private static ReplicaSet set;

    private static String store;
    private static String passwordFile;

    @BeforeAll
    static void start() throws IOException {
        set = ReplicaSet.start(1, ServerOptions.forTests().withAuth());
        Matcher role = Pattern.compile("(?s)createRole\\(\\{role(.*?)\\)\n")
                .matcher(Files.readString(Path.of("../docs/fleet.md")));
        assertThat(role.find()).isTrue();
        try (RawConnection root = set.connect()) {
            root.require("oidproxy", BsonDocument.parse("{createRole" + role.group(1)));
            root.require("oidproxy", json("{createUser: 'member', pwd: '%s', roles: ['oidproxyFleet']}", PASSWORD));
            root.require("oidproxy", json("{createUser: 'reader', pwd: '%s', roles: ['read']}", PASSWORD));
            root.require("shop", json("{create: 'orders'}"));
        }
        store = "mongodb://member@" + set.addresses().get(0) + "/oidproxy";
        passwordFile = Files.writeString(directory.resolve("password"), "\uFEFF" + PASSWORD + "\r\n\r\n")
                .toString();
    }

    private static Serve serve(String log, String... flags) throws IOException {
        return new Serve(Serve.command(set.anonymousUri(), directory.resolve(log), flags));
    }

    private static Invocation fleet(String... more) {
        return Invocation.of(Stream.concat(Stream.of("fleet", store, "--password-file", passwordFile), Stream.of(more))
                .toArray(String[]::new));
    }

    private static JsonNode awaitOrders(String cause) {
        return await().atMost(PATIENCE)
                .until(
                        () -> fleet("--format", "json").json(),
                        status -> status.at("/namespaces/0/cause").asString("").equals(cause));
    }

    private static MongoClient client(Serve proxy, String app) throws IOException {
        return MongoClients.create(Endpoint.of(set.uri())
                .via(proxy.uri())
                .driverSettings()
                .applicationName(app)
                .build());
    }

    @Test
    void itNamesTheMemberAndTheWriteThatHoldANamespaceAndThenTheMemberThatCrashed() throws Exception {
        String listen = "127.0.0.1:" + ServerProcess.freePort();
        ProcessBuilder command = Serve.command(
                set.anonymousUri(), directory.resolve("a"), "--fence", "shop.orders", "--fleet-lease", "2s");
        command.command().set(command.command().indexOf("--listen") + 1, listen);
        command.environment().putAll(Map.of("OIDPROXY_FLEET", store, "OIDPROXY_FLEET_PASSWORD_FILE", passwordFile));
        try (Serve proxy = new Serve(command);
                MongoClient client = client(proxy, "check\u001b[2Jout");
                ClientSession session = client.startSession()) {
            session.startTransaction();
            client.getDatabase("shop").getCollection("orders").insertOne(session, new Document());

            JsonNode status = awaitOrders("transaction");
            String member = status.at("/members/0/member").asString();
            assertThat(proxy.log).anyMatch(line -> line.contains("proxy " + member + " in assign mode"));
            assertThat(status.at("/members/0/version").asString()).matches("\\d+\\.\\d+.*");
            assertThat(status.at("/namespaces/0/ns").asString()).isEqualTo("shop.orders");
            assertThat(status.at("/namespaces/0/member").asString()).isEqualTo(member);
            assertThat(fleet().out())
                    .contains("an open transaction of check\\u001b[2Jout")
                    .doesNotContain("\u001b");
            session.commitTransaction();
            await().atMost(PATIENCE).until(() -> !fleet().out().contains("an open transaction"));
            try (RawConnection root = set.connect()) {
                assertThat(root.require("oidproxy", json("{count: 'oidproxy_fleet_ports'}"))
                                .getNumber("n")
                                .intValue())
                        .isOne();
            }

            proxy.close();

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(fleet().out()).contains("0 live members", " silent "));
            assertThat(proxy.log).noneMatch(line -> line.contains("s3cret") || line.contains("needs a user"));
        }
        Invocation history = Invocation.of("report", set.uri(), "--format", "json");
        assertThat(history.out()).contains("shop.orders").doesNotContain("oidproxy_fleet");
    }

    @Test
    void aKilledProxyWithoutAFleetStillProtectsATransactionThatWasOpen() throws Exception {
        String[] flags = {"--fence", "shop.alone", "--fence-max-wait", "3s", "--fence-grace", "1s"};
        BsonDocument transaction = json(
                "{lsid: {id: {$uuid: '%s'}}, txnNumber: {$numberLong: '1'}, autocommit: false}", UUID.randomUUID());
        OpMsg insert = OpMsg.insert("shop", "alone", List.of(new BsonDocument()));
        try (Serve first = serve("alone", flags);
                RawConnection connection =
                        Endpoint.of(set.uri()).via(first.uri()).connect()) {
            connection.require("shop", json("{create: 'alone'}"));
            connection.run(insert.withFields(transaction).withFields(json("{startTransaction: true}")));
            connection.run(insert);
        }
        try (Serve second = serve("alone", flags);
                RawConnection connection =
                        Endpoint.of(set.uri()).via(second.uri()).connect()) {
            BsonDocument page = connection.require("shop", json("{find: 'alone', sort: {_id: 1}}"));

            assertThat(page.getDocument("cursor").getArray("firstBatch")).isEmpty();
            connection.run(
                    OpMsg.command("admin", json("{commitTransaction: 1}")).withFields(transaction));
            assertThat(connection
                            .require("shop", json("{count: 'alone'}"))
                            .getNumber("n")
                            .intValue())
                    .isEqualTo(2);
            second.awaitLine("did not stop cleanly");
        }
    }

    @ParameterizedTest
    @CsvSource({"member:wr0ng-s3cret, was refused", "reader, 'may find, insert, update and remove'"})
    void aProxyWhoseLoginOrRightsAreRefusedDoesNotStart(String login, String cause) throws Exception {
        List<String> flags = new ArrayList<>(List.of("--fleet", store.replace("member", login)));
        if (!login.contains(":")) {
            flags.addAll(List.of("--fleet-password-file", passwordFile));
        }
        try (Serve proxy = serve("refused", flags.toArray(String[]::new))) {
            assertThat(proxy.status()).isEqualTo(Exit.COULD_NOT_RUN);
            assertThat(String.join("\n", proxy.log))
                    .contains("cannot join the fleet", cause)
                    .doesNotContain("s3cret");
        }
    }

    @Test
    void wrongInputIsNamedAndShowsNoPassword() throws IOException {
        String twoLines =
                Files.writeString(directory.resolve("two"), "member\ns3cret\n").toString();
        Map.of(
                        List.of(store, "--password-file", twoLines), "the password alone",
                        List.of(
                                        store,
                                        "--password-file",
                                        directory.resolve("none").toString()),
                                "it does not exist",
                        List.of(store.replace("member", "member:s3cret"), "--password-file", passwordFile),
                                "a user and no password",
                        List.of(store.replace("member", "member:s3/cret")), "needs escaping",
                        List.of("oidproxy-audit"), "not a connection string")
                .forEach((arguments, cause) -> {
                    Invocation run = Invocation.of(Stream.concat(Stream.of("fleet"), arguments.stream())
                            .toArray(String[]::new));
                    assertThat(run.status()).isEqualTo(Exit.USAGE);
                    assertThat(run.err()).contains(cause).doesNotContain("cret");
                });
    }

    @Test
    void aStringFromTheEnvironmentTakesAPasswordFileToo() throws Exception {
        ProcessBuilder command =
                new ProcessBuilder("../oidproxy", "fleet", "env:STORE", "--password-file", passwordFile);
        command.environment().put("STORE", store);
        Process run = command.start();

        assertThat(run.getInputStream()).asString(StandardCharsets.UTF_8).contains("live member");
        assertThat(run.waitFor()).isZero();
    }

    @Test
    void aDatabaseThatNobodyHasJoinedIsNotShownAsAHealthyFleet() {
        Invocation run = Invocation.of("fleet", set.uri() + "/elsewhere?authSource=admin");

        assertThat(run.out()).contains("No proxy has joined").doesNotContain(ServerOptions.PASSWORD);
    }
}
