package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.UNACKNOWLEDGED;
import static dev.oidproxy.lab.compare.Fixtures.UNORDERED;

import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.Section;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonDocument;

/** The {@code bulkWrite} command, which runs on {@code admin} and names its namespaces in a list. */
final class BulkWriteScenarios {
    private static final String NAMESPACE = "{ns: '@db.@c'}";
    private static final String FIRST = "{insert: 0, document: {a: 1}}";
    private static final String WITH_ID = "{insert: 0, document: {a: 2, _id: 2}}";
    private static final String EMPTY = "{insert: 0, document: {}}";
    private static final String UPSERT = "{update: 0, filter: {k: 1}, updateMods: {$set: {a: 3}}, upsert: true}";
    private static final String DELETE = "{delete: 0, filter: {_id: 2}}";

    private BulkWriteScenarios() {}

    static List<Scenario> all() {
        String inlineOps = "ops: [" + String.join(", ", FIRST, WITH_ID, EMPTY) + "]";
        return Stream.of(
                        Scenario.of("bulkWrite: sequences", t -> t.ask(bulk(t, FIRST, WITH_ID, EMPTY))),
                        Scenario.of(
                                "bulkWrite: inline",
                                t -> t.ask(t.adminCommand(
                                        "{bulkWrite: 1, " + inlineOps + ", nsInfo: [" + NAMESPACE + "]}"))),
                        Scenario.of(
                                "bulkWrite: ops inline, nsInfo in a sequence",
                                t -> t.ask(t.adminCommand("{bulkWrite: 1, " + inlineOps + "}")
                                        .withSequence("nsInfo", t.documents(NAMESPACE)))),
                        Scenario.of("bulkWrite: two namespaces, body last", BulkWriteScenarios::twoNamespaces),
                        Scenario.of(
                                "bulkWrite: index as int64 and double",
                                t -> t.ask(bulk(
                                        t,
                                        "{insert: {$numberLong: '0'}, document: {}}",
                                        "{insert: 0.0, document: {}}"))),
                        Scenario.of(
                                        "bulkWrite: index out of range",
                                        t -> t.ask(bulk(t, FIRST, "{insert: 1, document: {}}")))
                                .gives(2),
                        Scenario.of("bulkWrite: insert not first", t -> t.ask(bulk(t, "{document: {}, insert: 0}")))
                                .gives(40415),
                        Scenario.of(
                                        "bulkWrite: not on admin",
                                        t -> t.ask(t.command(
                                                "{bulkWrite: 1, " + inlineOps + ", nsInfo: [" + NAMESPACE + "]}")))
                                .gives(13),
                        Scenario.of("bulkWrite: ordered failure", t -> t.ask(bulk(t, FIRST, WITH_ID, WITH_ID, EMPTY)))
                                .gives(11000),
                        mixed("unordered, with upsert and delete", UNORDERED).gives(11000),
                        mixed("errorsOnly", "{ordered: false, errorsOnly: true}")
                                .gives(11000),
                        mixed("results behind a cursor", "{ordered: false, cursor: {batchSize: 2}}")
                                .gives(11000),
                        Scenario.of("bulkWrite: w:0", t -> {
                            t.ask(bulk(t, FIRST, WITH_ID).withFields(t.json(UNACKNOWLEDGED)));
                            t.awaitStored(2);
                        }),
                        Scenario.of("bulkWrite: into time-series", t -> {
                            t.prepare(t.command(Fixtures.CREATE_TIME_SERIES));
                            t.ask(bulk(t, "{insert: 0, document: " + Fixtures.measurement(0, "v: 1") + "}"));
                        }))
                .map(scenario -> scenario.needs(Need.V8))
                .toList();
    }

    private static OpMsg bulk(Trial t, String... operations) {
        return bulk(t, t.documents(operations));
    }

    static OpMsg bulk(Trial t, List<? extends BsonDocument> operations) {
        return t.adminCommand("{bulkWrite: 1}")
                .withSequence("ops", operations)
                .withSequence("nsInfo", t.documents(NAMESPACE));
    }

    private static Scenario mixed(String name, String options) {
        return Scenario.of(
                        "bulkWrite: " + name,
                        t -> t.askAndFollow(
                                "admin",
                                bulk(t, FIRST, WITH_ID, WITH_ID, UPSERT, DELETE, EMPTY)
                                        .withFields(t.json(options))))
                .leavesIdsToServer();
    }

    private static void twoNamespaces(Trial t) throws IOException {
        t.ask(OpMsg.of(
                new Section.Sequence("nsInfo", t.documents(NAMESPACE, "{ns: '@db.@c_other'}")),
                new Section.Sequence("ops", t.documents(FIRST, "{insert: 1, document: {b: 1}}", EMPTY)),
                new Section.Body(t.json("{bulkWrite: 1, $db: 'admin'}"))));
        t.ask(t.command("{find: '@c_other'}"));
    }
}
