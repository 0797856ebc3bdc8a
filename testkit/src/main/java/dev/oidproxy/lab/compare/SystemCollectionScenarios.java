package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.CollectionScenarios.measurements;
import static dev.oidproxy.lab.compare.Fixtures.CREATE_TIME_SERIES;
import static dev.oidproxy.lab.compare.Fixtures.numbered;
import static dev.oidproxy.lab.compare.Scenario.OK;

import com.mongodb.MongoCredential;
import dev.oidproxy.lab.wire.Login;
import dev.oidproxy.lab.wire.OpMsg;
import java.io.IOException;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;

/** Collections outside the scratch database, the server's own, and settings that reach every client. */
final class SystemCollectionScenarios {
    private static final String API_VERSION = "{apiVersion: '1', apiStrict: true}";

    private SystemCollectionScenarios() {}

    static List<Scenario> all() {
        return List.of(
                Scenario.of("time-series: insert into the buckets", SystemCollectionScenarios::bucket)
                        .gives(OK, 121)
                        .onTestServer()
                        .needs(Need.V5),
                Scenario.of("time-series: API version required", SystemCollectionScenarios::apiVersionRequired)
                        .onTestServer()
                        .needs(Need.V5),
                Scenario.of("time-series: user who may only insert", SystemCollectionScenarios::insertOnlyUser)
                        .gives(13)
                        .onSecuredServer()
                        .needs(Need.V5),
                Scenario.of("collection: capped, without an id index", t -> {
                            t.ask(OpMsg.command(
                                    "local", t.json("{create: '@db', capped: true, size: 4096, autoIndexId: false}")));
                            outside(t, "local", t.database(), "{from: '@db'}");
                        })
                        .gives(OK, 40415)
                        .onTestServer(),
                system("@db", "system.js"),
                system("@db", "system.profile").gives(73),
                system("@db", "system.unknown").gives(73),
                Scenario.of("collection: system.views", SystemCollectionScenarios::systemViews)
                        .gives(OK, 73)
                        .onTestServer(),
                system("local", "oidproxy"),
                system("admin", "oidproxy"),
                system("config", "oidproxy"),
                system("admin", "system.version"),
                system("admin", "system.users"),
                system("admin", "system.roles"),
                Scenario.of("collection: local.oplog.rs", SystemCollectionScenarios::oplog)
                        .onTestServer());
    }

    private static Scenario system(String database, String collection) {
        String document = "{from: '@db', user: '@db', role: '@db', db: 'test', roles: [], privileges: []}";
        return Scenario.of(
                        "collection: " + (database + "." + collection).replace("@db.", ""),
                        t -> outside(t, database.replace("@db", t.database()), collection, document))
                .onTestServer();
    }

    /** Both routes may write to the same collection here, so each finds its document by the field {@code from}. */
    private static void outside(Trial t, String database, String collection, String document) throws IOException {
        t.ask(OpMsg.insert(database, collection, t.documents(document)));
        t.readBack(
                database,
                new BsonDocument("find", new BsonString(collection)).append("filter", t.json("{from: '@db'}")));
    }

    /** A view definition that is accepted but invalid would break every later command on its database. */
    private static void systemViews(Trial t) throws IOException {
        String database = t.database() + "_views";
        t.ask(OpMsg.insert(database, "system.views", t.documents("{viewOn: 'a', pipeline: []}")));
        t.prepareDirectly(OpMsg.command(database, t.json("{dropDatabase: 1}")));
    }

    private static void oplog(Trial t) throws IOException {
        t.connection().run("local", t.json("{create: 'oplog.rs', capped: true, size: 1048576}"));
        outside(t, "local", "oplog.rs", "{ts: {$timestamp: {t: 0, i: 0}}, from: '@db'}");
    }

    private static void bucket(Trial t) throws IOException {
        String time = "{t: {$date: 1600000020000}}";
        t.prepare(t.command(CREATE_TIME_SERIES));
        BsonDocument reply = t.connection()
                .run(OpMsg.insert(
                        t.database(),
                        "system.buckets." + t.collection(),
                        t.documents("{control: {version: 1, min: " + time + ", max: " + time
                                + "}, meta: 'sensor', data: {t: {'0': {$date: 1600000020000}}}}")));
        // The refusal quotes the time in the generated id, and the two ways may run in different seconds.
        String exact = reply.toJson(
                JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build());
        t.transcript()
                .addReply(
                        "reply", BsonDocument.parse(exact.replaceFirst("(embedded timestamp )\\S+", "$1(generated)")));
    }

    private static void apiVersionRequired(Trial t) throws IOException {
        t.prepare(t.command(CREATE_TIME_SERIES));
        t.prepareDirectly(t.adminCommand("{setParameter: 1, requireApiVersion: true}"));
        try {
            t.ask(measurements(t).withFields(t.json(API_VERSION)));
            t.ask(OpMsg.insert(t.database(), t.collection() + "_plain", numbered(1))
                    .withFields(t.json(API_VERSION)));
        } finally {
            t.prepareDirectly(t.adminCommand("{setParameter: 1, requireApiVersion: false, apiVersion: '1'}"));
        }
        t.ask(t.command("{find: '@c_plain'}"));
    }

    private static void insertOnlyUser(Trial t) throws IOException {
        t.prepareDirectly(t.command(CREATE_TIME_SERIES));
        t.prepareDirectly(t.command("{createRole: '@c', roles: [], privileges: [{resource: {db: '@db', collection: ''},"
                + " actions: ['insert']}]}"));
        t.prepareDirectly(t.command("{createUser: '@c', pwd: 'secret', roles: ['@c']}"));
        new Login(MongoCredential.createCredential(t.collection(), t.database(), "secret".toCharArray()))
                .perform(t.reconnectAnonymously());
        t.ask(measurements(t));
        t.ask(OpMsg.insert(t.database(), t.collection() + "_plain", numbered(1)));
        t.ask(OpMsg.insert(t.database() + "_forbidden", t.collection(), numbered(1)));
        t.reconnect();
        t.ask(t.command("{find: '@c_plain'}"));
    }
}
