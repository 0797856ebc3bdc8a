package dev.oidproxy.codec.internal;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Field;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commands made from the command of an {@link IdRead}. */
public final class ReadEdits {
    /** What a probe needs in order to choose the same documents as the read, on the same server. */
    private static final List<String> SHARED_OPTIONS = List.of(
            "collation",
            "let",
            "readConcern",
            "encryptionInformation",
            "apiVersion",
            "$clusterTime",
            "$readPreference",
            "$db");

    private ReadEdits() {}

    /**
     * The same read, blind to the ObjectIds of an interval. Unlike {@code $lt}, this spares ids of other types. A
     * tailable cursor would stay blind for good, so it becomes an ordinary one, and ends.
     */
    public static Document hiding(Document command, IdInterval hidden) {
        Document cut = one("_id", one("$not", operators(hidden)));
        boolean find = command.first().is("find");
        DocumentBuilder edited = new DocumentBuilder();
        Field field = command.fields();
        while (field.next()) {
            if (!field.is(find ? "filter" : "pipeline") && !field.is("tailable") && !field.is("awaitData")) {
                edited.copy(field);
            }
        }
        if (find) {
            return edited.put("filter", both(command.get("filter").document(), cut))
                    .build();
        }
        return edited.putArray("pipeline", narrowed(stages(command), cut)).build();
    }

    /**
     * Asks for the id of one document that the read selects within an interval; {@link #probed} reads the answer.
     *
     * @param place how many such documents come before it, from the lowest id or from the highest
     */
    public static Document probe(Document command, IdInterval within, boolean fromHighest, int place, int maxMillis) {
        List<Document> selection = command.first().is("find")
                ? List.of(one("$match", command.get("filter").document()))
                : stages(command).stream()
                        .takeWhile(stage -> Stage.of(stage.first()).selects())
                        .filter(stage -> Stage.of(stage.first()) != Stage.SORT)
                        .toList();
        List<Document> pipeline = narrowed(selection, one("_id", operators(within)));
        pipeline.add(1, one("$sort", one("_id", fromHighest ? -1 : 1)));
        pipeline.addAll(List.of(one("$skip", place), one("$limit", 1), one("$project", one("_id", 1))));
        DocumentBuilder probe = new DocumentBuilder()
                .put("aggregate", command.first().text(""))
                .putArray("pipeline", pipeline)
                .put("cursor", Document.EMPTY)
                .put("comment", "oidproxy fence")
                .put("maxTimeMS", maxMillis);
        SHARED_OPTIONS.forEach(name -> probe.copy(command.get(name)));
        return probe.build();
    }

    /** Null if there is no such document. */
    public static @Nullable Oid probed(Document reply) {
        return reply.get("cursor")
                .document()
                .get("firstBatch")
                .document()
                .first()
                .document()
                .get("_id")
                .oid();
    }

    private static List<Document> stages(Document command) {
        List<Document> stages = new ArrayList<>();
        Field stage = command.get("pipeline").document().fields();
        while (stage.next()) {
            stages.add(stage.document());
        }
        return stages;
    }

    /** The condition joins a first {@code $match}, since one with {@code $text} must stay first. */
    private static List<Document> narrowed(List<Document> stages, Document condition) {
        List<Document> narrowed = new ArrayList<>(stages);
        boolean matches = !stages.isEmpty() && Stage.of(stages.get(0).first()) == Stage.MATCH;
        Document filter = matches ? narrowed.remove(0).first().document() : Document.EMPTY;
        narrowed.add(0, one("$match", both(filter, condition)));
        return narrowed;
    }

    private static Document operators(IdInterval interval) {
        DocumentBuilder operators = new DocumentBuilder();
        if (interval.lower() != null) {
            operators.put(interval.lowerInclusive() ? "$gte" : "$gt", interval.lower());
        }
        if (interval.upper() != null) {
            operators.put(interval.upperInclusive() ? "$lte" : "$lt", interval.upper());
        }
        return operators.build();
    }

    private static Document both(Document filter, Document condition) {
        return new DocumentBuilder()
                .putArray("$and", List.of(filter, condition))
                .build();
    }

    private static Document one(String name, Document value) {
        return new DocumentBuilder().put(name, value).build();
    }

    private static Document one(String name, int value) {
        return new DocumentBuilder().put(name, value).build();
    }
}
