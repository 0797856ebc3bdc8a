package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.UNORDERED;
import static dev.oidproxy.lab.compare.Fixtures.id;
import static dev.oidproxy.lab.compare.Fixtures.numbered;
import static dev.oidproxy.lab.compare.Scenario.OK;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.Section;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonUndefined;
import org.bson.RawBsonDocument;

/** Which documents get an {@code _id}, and what happens to those that have one. */
final class IdScenarios {
    private static final List<String> STORABLE_VALUES = List.of(
            id(1),
            "{$oid: '000000000000000000000000'}",
            "null",
            "{$timestamp: {t: 0, i: 0}}",
            "{$timestamp: {t: 5, i: 6}}",
            "1",
            "{$numberLong: '2'}",
            "3.5",
            "{$numberDecimal: '4.25'}",
            "''",
            "'5f000000c11e47c11e000001'",
            "{$symbol: 'symbol'}",
            "true",
            "{$date: 1000}",
            "{$binary: {base64: 'AAECAwQFBgcICQoLDA0ODw==', subType: '04'}}",
            "{$binary: {base64: 'AQID', subType: '02'}}",
            "{a: 1, b: {c: [2]}}",
            "{$code: 'f()'}",
            "{$code: 'g()', $scope: {x: 1}}",
            "{$dbPointer: {'$ref': 'a.b', '$id': {'$oid': '000000000000000000000002'}}}",
            "{$minKey: 1}",
            "{$maxKey: 1}");
    private static final List<String> REFUSED_IDS =
            List.of("{$undefined: true}", "[1]", "{$regularExpression: {pattern: 'a', options: 'i'}}");

    private IdScenarios() {}

    static List<Scenario> all() {
        return List.of(
                Scenario.of("id: missing, in a sequence", t -> t.ask(t.insert("{a: 1}", "{}", "{b: 'two'}"))),
                Scenario.of(
                        "id: missing, inline", t -> t.ask(t.insertInline(t.documents("{a: 1}", "{}", "{b: 'two'}")))),
                Scenario.of("id: missing from 1,000 documents", t -> t.ask(t.insert(numbered(1000)))),
                bothForms("id: missing from some", t -> t.documents("{a: 1}", "{_id: " + id(1) + "}", "{a: 3}")),
                bothForms(
                        "id: only lookalike names",
                        t -> t.documents("{a: {_id: 1}}", "{'_id.x': 1}", "{_ID: 1}", "{_id2: 1, _i: 2, a: '_id'}")),
                bothForms(
                        "id: first, in the middle and last",
                        t -> t.documents(
                                "{_id: " + id(1) + ", a: 1}",
                                "{a: 1, _id: " + id(2) + ", b: 2}",
                                "{a: [1], b: {c: 2}, _id: " + id(3) + "}")),
                bothForms("id: of every storable type", t -> withIds(t, STORABLE_VALUES)),
                bothForms("id: after, or missing after, every type", IdScenarios::afterEveryType),
                bothForms("id: undefined, array or regex", t -> withIds(t, REFUSED_IDS))
                        .gives(53, 2),
                bothForms("id: given twice", t -> List.of(Documents.join(t.json("{_id: 1}"), t.json("{_id: 2}"))))
                        .gives(2),
                bothForms("id: with a $ name inside", t -> t.documents("{_id: {$a: 1}}"))
                        .gives(52),
                bothForms("document: top-level $ name", t -> t.documents("{$a: 1}", "{_id: 1, $a: 1}"))
                        .gives(OK, 2),
                bothForms("document: repeated name", t -> List.of(Documents.join(t.json("{a: 1}"), t.json("{a: 2}")))),
                bothForms("document: invalid UTF-8", t -> List.of(invalidUtf8(t))),
                Scenario.of("document: empty timestamps", t -> t.ask(emptyTimestamps(t))),
                Scenario.of(
                                "document: empty timestamps kept",
                                t -> t.ask(emptyTimestamps(t).withFields(t.json("{bypassEmptyTsReplacement: true}"))))
                        .needs(Need.V8),
                bothForms("document: nested 180 and 181 deep", t -> List.of(nested(180), nested(181)))
                        .gives(15),
                Scenario.of("document: nested 199 to 202 deep", IdScenarios::tooDeep)
                        .gives(15),
                Scenario.of("insert: null and undefined inline", IdScenarios::skippedElements)
                        .gives(11000),
                Scenario.of("insert: body after the sequence", IdScenarios::bodyLast),
                Scenario.of(
                        "insert: collection named by a symbol",
                        t -> t.ask(t.command("{insert: {$symbol: '@c'}}").withSequence("documents", numbered(2)))));
    }

    /** Inserts the documents unordered, in a sequence, and then into the emptied collection inline. */
    private static Scenario bothForms(String name, Function<Trial, List<? extends BsonDocument>> documents) {
        return Scenario.of(name, t -> {
            t.ask(t.insert(documents.apply(t)).withFields(t.json(UNORDERED)));
            t.askAndFollow(t.database(), t.command("{find: '@c'}"));
            t.ask(t.command("{delete: '@c', deletes: [{q: {}, limit: 0}]}"));
            t.ask(t.insertInline(documents.apply(t)).withFields(t.json(UNORDERED)));
        });
    }

    private static List<BsonDocument> withIds(Trial t, List<String> ids) {
        return ids.stream().map(id -> t.json("{_id: " + id + "}")).toList();
    }

    private static List<BsonDocument> afterEveryType(Trial t) {
        List<BsonDocument> documents = new ArrayList<>();
        Stream.concat(STORABLE_VALUES.stream(), REFUSED_IDS.stream()).forEach(value -> {
            documents.add(t.json("{v: " + value + ", _id: " + documents.size() + "}"));
            documents.add(t.json("{v: " + value + "}"));
        });
        return documents;
    }

    private static BsonDocument invalidUtf8(Trial t) {
        byte[] bytes = Documents.bytes(t.json("{s: 'abc'}"));
        bytes[bytes.length - 4] = (byte) 0xFF;
        return new RawBsonDocument(bytes);
    }

    private static OpMsg emptyTimestamps(Trial t) {
        String fields =
                "a: {$timestamp: {t: 0, i: 0}}, b: {c: {$timestamp: {t: 0, i: 0}}}, d: {$timestamp: {t: 0, i: 0}}";
        return t.insert("{" + fields + "}", "{_id: 1, " + fields + "}");
    }

    /** The document itself is the first level. */
    private static BsonDocument nested(int levels) {
        return new BsonDocument("a", levels == 1 ? BsonNull.VALUE : nested(levels - 1));
    }

    private static void tooDeep(Trial t) throws IOException {
        for (int levels = 199; levels <= 202; levels++) {
            t.ask(t.insert(List.of(nested(levels))));
            t.ask(t.insertInline(List.of(nested(levels))));
        }
    }

    private static void skippedElements(Trial t) throws IOException {
        t.ask(t.insertInline(List.of(
                t.json("{_id: 1}"), BsonNull.VALUE, new BsonUndefined(), t.json("{a: 1}"), t.json("{_id: 1}"))));
    }

    private static void bodyLast(Trial t) throws IOException {
        t.ask(OpMsg.of(
                new Section.Sequence("documents", numbered(2)),
                new Section.Body(t.json("{insert: '@c', $db: '@db'}"))));
    }
}
