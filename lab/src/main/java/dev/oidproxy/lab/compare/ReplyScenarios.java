package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.UNACKNOWLEDGED;
import static dev.oidproxy.lab.compare.Fixtures.UNIQUE_INDEX;
import static dev.oidproxy.lab.compare.Fixtures.UNORDERED;
import static dev.oidproxy.lab.compare.Fixtures.id;
import static dev.oidproxy.lab.compare.Fixtures.numbered;
import static dev.oidproxy.lab.compare.Scenario.OK;

import dev.oidproxy.lab.wire.OpMsg;
import java.io.IOException;
import java.util.List;

/** Failures and acknowledgements, and the commands other than insert in which the server makes ids. */
final class ReplyScenarios {
    private ReplyScenarios() {}

    static List<Scenario> all() {
        return List.of(
                Scenario.of("failure: ordered", t -> t.ask(clashing(t))).gives(11000),
                Scenario.of("failure: unordered", t -> t.ask(clashing(t).withFields(t.json(UNORDERED))))
                        .gives(11000),
                Scenario.of("failure: on another unique index", ReplyScenarios::uniqueIndex)
                        .gives(11000),
                Scenario.of(
                                "failure: write concern out of reach",
                                t -> t.ask(t.insert("{a: 1}")
                                        .withFields(t.json("{writeConcern: {w: 50, wtimeout: 100}}"))))
                        .gives(2),
                Scenario.of("w:0: answered", t -> {
                    t.ask(clashing(t).withFields(t.json(UNACKNOWLEDGED)));
                    t.awaitStored(2);
                }),
                Scenario.of(
                        "w:0: not answered",
                        t -> unanswered(t, t.insert(numbered(2)).withFields(t.json(UNACKNOWLEDGED)))),
                Scenario.of("moreToCome: without w:0", t -> unanswered(t, clashing(t))),
                Scenario.of(
                        "moreToCome: on a request that fails",
                        t -> unanswered(t, t.insert("{}").withFields(t.json("{surprise: 1}")))),
                Scenario.of(
                        "insert: with a secondary read preference",
                        t -> t.ask(t.insert("{a: 1}").withFields(t.json("{$readPreference: {mode: 'secondary'}}")))),
                Scenario.of("upsert: update", ReplyScenarios::upserts).leavesIdsToServer(),
                Scenario.of("upsert: findAndModify", ReplyScenarios::findAndModify)
                        .leavesIdsToServer(),
                minting("aggregate: $out", "{$project: {_id: 0}}, {$out: '@c'}"),
                minting("aggregate: $merge", "{$project: {_id: 0}}, {$merge: '@c'}"),
                minting("aggregate: $createObjectId", "{$project: {_id: {$createObjectId: {}}}}, {$out: '@c'}")
                        .gives(OK, 168, 31325),
                Scenario.of("cursor: getMore", t -> {
                    t.prepare(t.insert(numbered(7)));
                    t.askAndFollow(t.database(), t.command("{find: '@c', batchSize: 2}"));
                }));
    }

    /** The third and fifth documents fail. */
    private static OpMsg clashing(Trial t) {
        String chosen = "{_id: " + id(1) + "}";
        return t.insert("{a: 1}", chosen, chosen, "{a: 4}", chosen, "{a: 6}");
    }

    private static void uniqueIndex(Trial t) throws IOException {
        t.prepare(t.command(UNIQUE_INDEX));
        t.ask(t.insert("{k: 1}", "{k: 1}", "{k: 2}").withFields(t.json(UNORDERED)));
    }

    /** The next reply on the connection must be the count's. */
    private static void unanswered(Trial t, OpMsg request) throws IOException {
        t.send(request.withFlags(OpMsg.MORE_TO_COME));
        t.ask(t.command("{count: '@c'}"));
    }

    private static void upserts(Trial t) throws IOException {
        t.ask(t.command("{update: '@c'}")
                .withSequence(
                        "updates",
                        t.documents(
                                "{q: {k: 1}, u: {$set: {a: 1}}, upsert: true}",
                                "{q: {k: 1}, u: {$set: {a: 2}}, upsert: true}",
                                "{q: {_id: " + id(1) + "}, u: {$set: {a: 3}}, upsert: true}",
                                "{q: {k: 4}, u: {replaced: true}, upsert: true}")));
        t.ask(t.command("{update: '@c', updates: [{q: {k: 5}, u: {$setOnInsert: {_id: 'five'}}, upsert: true}]}"));
    }

    private static void findAndModify(Trial t) throws IOException {
        t.ask(t.command("{findAndModify: '@c', query: {k: 1}, update: {$set: {a: 1}}, upsert: true, new: true}"));
        t.ask(t.command("{findandmodify: '@c', query: {k: 2}, update: {$set: {a: 2}}, upsert: true}"));
    }

    private static Scenario minting(String name, String stages) {
        return Scenario.of(name, t -> {
                    t.prepare(OpMsg.insert(t.database(), t.collection() + "_source", numbered(3)));
                    t.ask(t.command("{aggregate: '@c_source', cursor: {}, pipeline: [" + stages + "]}"));
                })
                .leavesIdsToServer();
    }
}
