package dev.oidproxy.codec.internal;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Field;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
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

    private static final Set<String> TAIL_OPTIONS =
            Set.of("tailable", "awaitData", "sort", "hint", "singleBatch", "batchSize");

    /**
     * Asks for the id of one document within an interval.
     *
     * @param selective whether only the documents that the read selects count
     * @param place how many come before it, from the lowest id or from the highest
     */
    public record Probe(IdInterval within, boolean selective, boolean fromHighest, int place) {}

    private ReadEdits() {}

    /**
     * The same read, blind to the ObjectIds of an interval. Unlike {@code $lt}, this spares ids of other types. A
     * tailable cursor would stay blind for good, so it becomes one page in the order of ids, from which its reader can
     * resume.
     */
    public static Document hiding(Document command, IdInterval hidden) {
        Document cut = one("_id", one("$not", operators(hidden)));
        String selector = selectorOf(command);
        boolean tailable = command.get("tailable").flag(false);
        DocumentBuilder edited = new DocumentBuilder();
        Field field = command.fields();
        while (field.next()) {
            if (!field.is(selector) && !(tailable && TAIL_OPTIONS.contains(field.name()))) {
                edited.copy(field);
            }
        }
        if (tailable) {
            // In one batch, since drivers give a tailable cursor's getMore options that no other takes.
            edited.put("sort", one("_id", 1)).put("singleBatch", true).put("batchSize", Integer.MAX_VALUE);
        }
        return selector.equals("pipeline")
                ? edited.putArray(selector, narrowed(stages(command), cut)).build()
                : edited.put(selector, both(command.get(selector).document(), cut))
                        .build();
    }

    /** The command that asks a probe's question; {@link #probed} reads the answer. */
    public static Document probe(Document command, Probe question, int maxMillis) {
        String selector = selectorOf(command);
        List<Document> selection = selector.equals("pipeline")
                ? stages(command).stream()
                        .takeWhile(stage -> Stage.of(stage.first()).selects())
                        .filter(stage -> Stage.of(stage.first()) != Stage.SORT)
                        .toList()
                : List.of(one("$match", command.get(selector).document()));
        List<Document> pipeline =
                narrowed(question.selective() ? selection : List.of(), one("_id", operators(question.within())));
        pipeline.add(1, one("$sort", one("_id", question.fromHighest() ? -1 : 1)));
        pipeline.addAll(List.of(one("$skip", question.place()), one("$limit", 1), one("$project", one("_id", 1))));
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

    private static String selectorOf(Document command) {
        return command.first().is("find") ? "filter" : command.first().is("aggregate") ? "pipeline" : "query";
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
