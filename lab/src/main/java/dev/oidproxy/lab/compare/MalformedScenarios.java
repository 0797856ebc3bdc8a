package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.UNORDERED;
import static dev.oidproxy.lab.compare.Fixtures.numbered;
import static dev.oidproxy.lab.compare.Scenario.OK;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.Section;
import java.util.List;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.RawBsonDocument;

/** Inserts that the server answers with an error. After each, a good insert on the same connection must work. */
final class MalformedScenarios {
    /** Where the first field's type lies in a document. */
    private static final int FIRST_TYPE = 4;

    private static final byte NO_SUCH_TYPE = 0x7E;

    private MalformedScenarios() {}

    static List<Scenario> all() {
        return List.of(
                refused("Insert with a capital", t -> t.command("{Insert: '@c', documents: [{}]}"))
                        .gives(59),
                refused("$db before the command", t -> OpMsg.of(t.json("{$db: '@db', insert: '@c', documents: [{}]}")))
                        .gives(59),
                refused("empty sequence", t -> t.insert(List.of())).gives(16),
                refused("empty array", t -> t.insertInline(List.of())).gives(16),
                refused("a number among the documents", t -> t.command("{insert: '@c', documents: [{}, 1]}"))
                        .gives(14),
                refused("an array among the documents", t -> t.command("{insert: '@c', documents: [{}, []]}"))
                        .gives(14),
                refused("documents is an object", t -> t.command("{insert: '@c', documents: {'0': {a: 1}}}"))
                        .gives(14, OK)
                        .leavesIdsToServer(),
                refused("array keys out of order", t -> arrayWithKeys(t, "{'0': {}, '2': {}}"))
                        .gives(2, 40422, 40423),
                refused("array keys not numbers", t -> arrayWithKeys(t, "{a: {}}"))
                        .gives(2, 40422, 40423),
                refused("no documents", t -> t.command("{insert: '@c'}")).gives(40414),
                refused("no $db", t -> OpMsg.of(t.json("{insert: '@c', documents: [{}]}")))
                        .gives(40414, 40571),
                refused("documents twice", t -> t.insertInline(numbered(1)).withFields(t.json("{documents: [{}]}")))
                        .gives(40413),
                refused("$db twice", t -> t.insert("{}").withFields(t.json("{$db: '@db'}")))
                        .gives(40413),
                refused(
                                "documents inline and in a sequence",
                                t -> t.insertInline(numbered(1)).withSequence("documents", numbered(1)))
                        .gives(40433),
                refused("two documents sequences", t -> t.insert("{}").withSequence("documents", numbered(1)))
                        .gives(40431),
                refused("unknown field", t -> t.insert("{}").withFields(t.json("{surprise: 1}")))
                        .gives(40415),
                refused("unknown sequence", t -> t.insert("{}").withSequence("surprise", numbered(1)))
                        .gives(40415),
                refused("two bodies", t -> t.insert("{}").with(new Section.Body(t.json("{insert: '@c', $db: '@db'}"))))
                        .gives(40430),
                refused("no body", t -> OpMsg.of(new Section.Sequence("documents", numbered(1))))
                        .gives(40587),
                refused(
                                "bad type byte",
                                t -> t.insert(List.of(t.json("{a: 1}"), retyped(t.json("{a: 1}"), NO_SUCH_TYPE)))
                                        .withFields(t.json(UNORDERED)))
                        .gives(22),
                refused(
                                "bad type byte further down",
                                t -> t.insert(List.of(new BsonDocument("a", retyped(t.json("{b: 1}"), NO_SUCH_TYPE)))))
                        .gives(22),
                refused(
                                "unknown read preference",
                                t -> t.insert("{}").withFields(t.json("{$readPreference: {mode: 'x'}}")))
                        .gives(2),
                refused("unknown section kind", t -> t.insert("{}").with(new Section.Other(9, new byte[] {1, 2, 3})))
                        .gives(40432),
                refused(
                                "tracing section",
                                t -> t.insert("{}").with(new Section.Other(3, Documents.bytes(t.json("{a: 1}")))))
                        .gives(40432));
    }

    static Scenario refused(String name, Function<Trial, OpMsg> request) {
        return Scenario.of("malformed: " + name, t -> {
            t.ask(request.apply(t));
            t.ask(t.insert("{after: 1}"));
        });
    }

    private static OpMsg arrayWithKeys(Trial t, String elements) {
        BsonDocument field = retyped(t.json("{documents: " + elements + "}"), (byte) BsonType.ARRAY.getValue());
        return t.command("{insert: '@c'}").withFields(field);
    }

    private static BsonDocument retyped(BsonDocument document, byte type) {
        byte[] bytes = Documents.bytes(document);
        bytes[FIRST_TYPE] = type;
        return new RawBsonDocument(bytes);
    }
}
