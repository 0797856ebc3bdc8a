package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Run;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteReply.Upsert;
import dev.oidproxy.codec.WriteReply.WriteError;
import dev.oidproxy.objectid.IdBlock;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.assign.Assignment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins what a write asked, what the proxy added and what the server said into the runs of the log. */
final class RunBuilder {
    /** The runs of one log line. */
    static final class Part {
        final String namespace;
        final List<Run> runs = new ArrayList<>(2);

        @Nullable
        Reason untouched;

        private Part(String namespace) {
            this.namespace = namespace;
        }
    }

    private final WriteCommand command;
    private final Assignment assignment;
    private final Outcomes outcomes;
    private final List<Part> parts = new ArrayList<>(1);

    /** The latest part of each namespace, unless that is the last of all parts. */
    private final Map<String, Part> earlier = new HashMap<>();

    private int assigned;

    /** The statements that stand for the upserts which the reply counts but does not name, with their outcomes. */
    private final Map<Integer, Outcome> hiddenUpserts;

    private record Unnamed(String namespace, int statement) {}

    private RunBuilder(WriteCommand command, Assignment assignment, Outcomes outcomes) {
        this.command = command;
        this.assignment = assignment;
        this.outcomes = outcomes;
        this.hiddenUpserts = outcomes.hiddenUpserts() > 0 ? placeHiddenUpserts(command, outcomes) : Map.of();
    }

    static List<Part> of(WriteCommand command, Assignment assignment, Outcomes outcomes) {
        RunBuilder runs = new RunBuilder(command, assignment, outcomes);
        for (Span span : command.spans()) {
            if (span.kind() == Span.Kind.UPSERT) {
                runs.addUpserts(span);
            } else {
                runs.addInserts(span);
            }
        }
        if (outcomes.wroteNothing()) {
            assignment.wasRefused();
        }
        return runs.parts;
    }

    private void addInserts(Span span) {
        Reason untouched = Assignment.lacksId(span) ? assignment.untouched(span) : null;
        IdBlock block = Assignment.lacksId(span) && untouched == null ? assignment.ids() : null;
        int done = 0;
        while (done < span.count()) {
            int statement = span.index() + done;
            int count = outcomes.areAlike() ? span.count() - done : 1;
            Run run;
            if (block != null) {
                Oid first = block.get(assigned);
                count = Math.min(count, Oid.LAP - first.counter());
                assigned += count;
                run = mayHaveOtherId(statement)
                        ? run(statement, null, count, IdType.OBJECT_ID, Origin.UNKNOWN)
                        : run(statement, first, count, IdType.OBJECT_ID, Origin.PROXY);
            } else if (untouched == Reason.TIME_SERIES) {
                run = run(statement, null, count, IdType.MISSING, Origin.NONE);
            } else if (untouched != null) {
                run = run(statement, null, count, IdType.OBJECT_ID, Origin.SERVER);
            } else {
                Oid first = span.first() == null ? null : span.first().plus(done);
                IdType type = typeOf(span.idType(), span.kind() == Span.Kind.SUPPLIED_AS_HEX);
                run = run(statement, first, count, type, Origin.CLIENT);
            }
            Part part = add(span.namespace(), run);
            if (untouched != null) {
                part.untouched = untouched;
            }
            done += count;
        }
    }

    /** A server keeps the ids of the first try, which may have gone round this proxy. */
    private boolean mayHaveOtherId(int statement) {
        return assignment.hasSilentRetries()
                || (outcomes.mayHaveBeenRetried(statement) && !assignment.firstTryHadTheseIds());
    }

    /** An upsert that matched a document or is proved to have been refused inserted nothing, and leaves no run. */
    private void addUpserts(Span span) {
        for (int statement = span.index(); statement < span.index() + span.count(); statement++) {
            Upsert upsert = outcomes.upsertOf(statement);
            Outcome hidden = hiddenUpserts.get(statement);
            if (upsert != null) {
                Oid id = upsert.id();
                boolean fromClient = id == null || command.mentions().contains(statement, id);
                IdType type = typeOf(upsert.idType(), upsert.hex());
                add(span.namespace(), run(statement, id, 1, type, fromClient ? Origin.CLIENT : Origin.SERVER));
            } else if (hidden != null) {
                int code = outcomes.codeOf(statement);
                boolean retried = outcomes.wasRetried(statement);
                add(span.namespace(), new Run(null, 1, IdType.MISSING, Origin.UNKNOWN, hidden, code, false, retried));
            } else if (!outcomes.ran(statement) && outcomes.of(statement) == Outcome.UNCONFIRMED) {
                add(span.namespace(), run(statement, null, 1, IdType.MISSING, Origin.UNKNOWN));
            }
        }
    }

    /**
     * The reply gives only their number. If that does not settle which namespaces got them, none is confirmed. They
     * keep their places among the inserts, since the tries of a write are matched by position.
     */
    private static Map<Integer, Outcome> placeHiddenUpserts(WriteCommand command, Outcomes outcomes) {
        List<Unnamed> unnamed = new ArrayList<>();
        for (Span span : command.spans()) {
            for (int i = span.index(); span.kind() == Span.Kind.UPSERT && i < span.index() + span.count(); i++) {
                if (outcomes.ran(i) && outcomes.upsertOf(i) == null) {
                    unnamed.add(new Unnamed(span.namespace(), i));
                }
            }
        }
        int hidden = (int) Math.min(outcomes.hiddenUpserts(), unnamed.size());
        boolean settled = hidden == unnamed.size()
                || unnamed.stream().map(Unnamed::namespace).distinct().count() == 1;
        Map<Integer, Outcome> placed = new HashMap<>();
        for (Unnamed upsert : settled ? unnamed.subList(0, hidden) : unnamed) {
            placed.put(upsert.statement(), settled ? outcomes.of(upsert.statement()) : Outcome.UNCONFIRMED);
        }
        return placed;
    }

    private static IdType typeOf(byte bsonType, boolean hex) {
        return hex ? IdType.HEX_STRING : IdType.ofBson(bsonType);
    }

    private Run run(int statement, @Nullable Oid first, int count, IdType type, Origin origin) {
        WriteError error = outcomes.errorOf(statement);
        return new Run(
                first,
                count,
                type,
                origin,
                outcomes.of(statement),
                outcomes.codeOf(statement),
                error != null && error.duplicateId(),
                outcomes.wasRetried(statement));
    }

    private Part add(String namespace, Run run) {
        Part latest = parts.isEmpty() ? null : parts.get(parts.size() - 1);
        Part part = latest == null || latest.namespace.equals(namespace) ? latest : earlier.get(namespace);
        if (part != null) {
            int last = part.runs.size() - 1;
            Run previous = part.runs.get(last);
            if (previous.isContinuedBy(run)) {
                part.runs.set(last, previous.slice(0, previous.count() + run.count()));
                return part;
            }
        }
        if (part == null || part.runs.size() == Event.Write.MAX_RUNS) {
            part = new Part(namespace);
            parts.add(part);
            if (latest != null) {
                earlier.put(latest.namespace, latest);
            }
        }
        part.runs.add(run);
        return part;
    }
}
