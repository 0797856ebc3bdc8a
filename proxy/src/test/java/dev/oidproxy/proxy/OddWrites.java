package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.lab.wire.OpMsg;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Random writes to the collection {@code c}, with statements that servers refuse, early or late, among sound ones. Each
 * sound statement has a {@code k} of its own.
 */
final class OddWrites {
    /** The collection must have this validator and this document. */
    static final String VALIDATOR = "{invalid: {$exists: false}}";

    static final String TAKEN = "{_id: {$oid: '65a1b2c3d4e5f60718293a4b'}, k: 0, text: 'x'}";

    /** Each of these interrupts an operation, and leaves mongos in no doubt about who the shard's primary is. */
    static final List<Integer> INTERRUPTIONS = List.of(237, 355, 453, 473, 11601, 46841, 91331, 10045600);

    private static final List<String> ODD_DOCUMENTS =
            List.of(TAKEN, "{k: %d, invalid: 1}", "{k: %d, _id: [1]}", "{k: %d, _id: {$a: 1}}");

    /** The fields of an upsert, with the names of its filter and its change left open. */
    private static final List<String> ODD_UPSERTS = List.of(
            "FILTER: {k: %d}, CHANGE: {$set: {invalid: 1}}",
            "FILTER: {k: %d}, CHANGE: {$noSuchOperator: {a: 1}}",
            "FILTER: {k: %d}, CHANGE: {$set: {a: 1}, $inc: {a: 1}}",
            "FILTER: {k: %d}, CHANGE: [{$set: {a: {$divide: ['$k', 0]}}}]",
            "FILTER: {k: %d}, CHANGE: {$set: {a: 1}}, hint: 'noSuchIndex'",
            "FILTER: {k: %d}, CHANGE: {$set: {a: 1}}, collation: {locale: 'none'}",
            "FILTER: {k: %d}, CHANGE: {$set: {a: 1}}, noSuchField: 1",
            "FILTER: {k: %d}, CHANGE: {$set: {a: 1}}, sort: {a: 1}, multi: true",
            "FILTER: {k: %d}, CHANGE: {$set: {a: 1}}, sort: {k: 1}, multi: true",
            "FILTER: {k: 0}, CHANGE: {$inc: {text: 1}}",
            "FILTER: {k: 0}, CHANGE: {$set: {_id: 1}}",
            "FILTER: {k: 0}, CHANGE: {$set: {a: 1}}");

    /** All but the first fail on the document that was just written. */
    static final List<String> PROJECTIONS = List.of(
            "1",
            "{$divide: ['$k', {$subtract: ['$k', '$k']}]}",
            "{$add: [{$toString: '$k'}, 1]}",
            "{$dateTrunc: {date: '$$NOW', unit: {$toString: '$k'}}}");

    private static final List<String> ODD_OPTIONS =
            List.of(", noSuchOption: 1", ", bypassDocumentValidation: []", ", maxTimeMS: -1", ", apiVersion: 'none'");

    private final Random random;
    private final String database;
    private int key;

    OddWrites(Random random, String database) {
        this.random = random;
        this.database = database;
    }

    OpMsg next() {
        String option = random.nextInt(12) == 0 ? any(ODD_OPTIONS) : "";
        String batch = "ordered: " + random.nextBoolean() + option;
        return switch (random.nextInt(7)) {
            case 0, 1 ->
                OpMsg.command(database, json("{insert: 'c', documents: [%s], %s}", some(this::document), batch));
            case 2, 3 ->
                OpMsg.command(
                        database,
                        json("{update: 'c', updates: [%s], %s}", some(() -> "{" + upsert("q", "u") + "}"), batch));
            case 4 ->
                OpMsg.command(
                        database,
                        json(
                                "{findAndModify: 'c', %s, new: true, fields: {a: %s}%s}",
                                upsert("query", "update"), any(PROJECTIONS), option));
            default ->
                OpMsg.command(
                        "admin",
                        json(
                                "{bulkWrite: 1, ops: [%s], nsInfo: [{ns: '%s.c'}], errorsOnly: %s, %s}",
                                some(this::operation), database, random.nextBoolean(), batch));
        };
    }

    /** Stops a retryable write at some statement; a code that is no interruption fails only that statement. */
    String failPoint() {
        return "{configureFailPoint: 'onPrimaryTransactionalWrite', mode: {skip: %d},".formatted(random.nextInt(4))
                + " data: {closeConnection: false, failBeforeCommitExceptionCode: %d}}"
                        .formatted(random.nextInt(5) == 0 ? 8 : any(INTERRUPTIONS));
    }

    private String document() {
        String sound = random.nextBoolean() ? "{k: %d}" : "{k: %1$d, _id: {$oid: '%1$024x'}}";
        return (isOdd() ? any(ODD_DOCUMENTS) : sound).formatted(++key);
    }

    private String upsert(String filter, String change) {
        return (isOdd() ? any(ODD_UPSERTS) : "FILTER: {k: %d}, CHANGE: {$set: {a: 1}}")
                        .formatted(++key)
                        .replace("FILTER", filter)
                        .replace("CHANGE", change)
                + ", upsert: true";
    }

    private String operation() {
        return random.nextBoolean()
                ? "{insert: 0, document: " + document() + "}"
                : "{update: 0, " + upsert("filter", "updateMods") + "}";
    }

    private boolean isOdd() {
        return random.nextInt(5) == 0;
    }

    private String some(Supplier<String> statement) {
        return Stream.generate(statement).limit(1 + random.nextInt(8)).collect(Collectors.joining(", "));
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
