package dev.oidproxy.codec;

import dev.oidproxy.objectid.Oid;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@code find} that sorts upward by {@code _id}, or an {@code aggregate} that begins by doing so. */
public final class PagingRead {
    private static final int MAX_AND_DEPTH = 8;

    /** Stages after the sort that still let the reader see each document. */
    private static final Set<String> NEUTRAL_STAGES = Set.of("$limit", "$project", "$addFields", "$set", "$unset");

    private final Document command;
    private final Document filter;
    private @Nullable Oid bound;
    private boolean inclusive;
    private boolean filtered;
    private boolean equality;

    private PagingRead(Document command, Document filter, boolean filtered) {
        this.command = command;
        this.filter = filter;
        this.filtered = filtered;
        readConditions(filter, 1);
    }

    /** Null for any other read, for one that asks for given ids, and for one in a transaction. */
    public static @Nullable PagingRead of(Document command) {
        PagingRead read = command.first().is("find") ? ofFind(command) : ofAggregate(command);
        return read == null || read.equality || command.get("autocommit").exists() ? null : read;
    }

    private static @Nullable PagingRead ofFind(Document command) {
        if (!sortsUpward(command.get("sort"))) {
            return null;
        }
        Field filter = command.get("filter");
        if (filter.exists() && filter.type() != Bson.DOCUMENT) {
            return null;
        }
        return new PagingRead(command, filter.document(), command.get("skip").number(0) > 0);
    }

    private static @Nullable PagingRead ofAggregate(Document command) {
        Field pipeline = command.get("pipeline");
        Field stage = pipeline.document().first();
        Field match = stage.document().first();
        boolean matches = match.is("$match") && match.type() == Bson.DOCUMENT;
        if (matches) {
            stage.next();
        }
        Field sort = stage.document().first();
        if (pipeline.type() != Bson.ARRAY || !sort.is("$sort") || !sortsUpward(sort)) {
            return null;
        }
        boolean filtered = false;
        while (stage.next()) {
            String name = stage.document().first().name();
            if (name.equals("$out") || name.equals("$merge")) {
                // It never comes back for what a cut would keep from it, and $out replaces its target.
                return null;
            }
            filtered |= !NEUTRAL_STAGES.contains(name);
        }
        return new PagingRead(command, matches ? match.document() : Document.EMPTY, filtered);
    }

    private static boolean sortsUpward(Field sort) {
        Field key = sort.document().first();
        return key.is("_id") && key.number(0) > 0;
    }

    private void readConditions(Document conditions, int depth) {
        Field condition = conditions.fields();
        while (condition.next()) {
            if (condition.is("_id")) {
                readIdCondition(condition);
            } else if (condition.is("$and") && depth < MAX_AND_DEPTH) {
                Field part = condition.document().fields();
                while (part.next()) {
                    readConditions(part.document(), depth + 1);
                }
            } else if (!condition.is("$comment")) {
                filtered = true;
            }
        }
    }

    private void readIdCondition(Field condition) {
        Field operator = condition.document().first();
        if (!operator.name().startsWith("$")) {
            equality = true;
            return;
        }
        do {
            Oid id = operator.oid();
            if (id != null && bound == null && (operator.is("$gt") || operator.is("$gte"))) {
                bound = id;
                inclusive = operator.is("$gte");
            } else {
                equality |= operator.is("$eq") || operator.is("$in");
                filtered = true;
            }
        } while (operator.next());
    }

    public String namespace() {
        return Commands.namespace(command);
    }

    /** The id that it reads on from; null for a first page. */
    public @Nullable Oid bound() {
        return bound;
    }

    public boolean inclusive() {
        return inclusive;
    }

    /** Whether anything but the bound may keep documents from the reader. */
    public boolean filtered() {
        return filtered;
    }

    /** The same command, blind to ObjectIds from {@code limit} up. Unlike {@code $lt}, this spares other id types. */
    public Document below(Oid limit) {
        DocumentBuilder notFromLimit = new DocumentBuilder().put("$not", new DocumentBuilder().put("$gte", limit));
        Document fence = new DocumentBuilder().put("_id", notFromLimit).build();
        Document narrowed =
                new DocumentBuilder().putArray("$and", List.of(filter, fence)).build();

        boolean find = command.first().is("find");
        DocumentBuilder edited = new DocumentBuilder();
        Field field = command.fields();
        while (field.next()) {
            if (!field.is(find ? "filter" : "pipeline")) {
                edited.copy(field);
            }
        }
        return (find ? edited.put("filter", narrowed) : edited.putArray("pipeline", stagesAfter(narrowed))).build();
    }

    private DocumentBuilder stagesAfter(Document narrowed) {
        DocumentBuilder stages = new DocumentBuilder().put("0", new DocumentBuilder().put("$match", narrowed));
        Field stage = command.get("pipeline").document().first();
        if (stage.document().first().is("$match")) {
            stage.next();
        }
        for (int i = 1; stage.exists(); stage.next(), i++) {
            stages.put(Integer.toString(i), stage.document());
        }
        return stages;
    }
}
