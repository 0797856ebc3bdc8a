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
    private final Map<String, Part> filling = new HashMap<>(2);
    private final List<Unnamed> unnamedUpserts = new ArrayList<>();
    private int assigned;

    private record Unnamed(String namespace, int statement) {}

    private RunBuilder(WriteCommand command, Assignment assignment, Outcomes outcomes) {
        this.command = command;
        this.assignment = assignment;
        this.outcomes = outcomes;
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
        runs.addHiddenUpserts();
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
                run = outcomes.wasRetried(statement) && !assignment.firstTryHadTheseIds()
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

    /** An upsert that matched a document or was refused inserted nothing, and leaves no run. */
    private void addUpserts(Span span) {
        for (int statement = span.index(); statement < span.index() + span.count(); statement++) {
            Upsert upsert = outcomes.upsertOf(statement);
            if (upsert != null) {
                Oid id = upsert.id();
                boolean fromClient = id == null || command.mentions().contains(statement, id);
                IdType type = typeOf(upsert.idType(), upsert.hex());
                add(span.namespace(), run(statement, id, 1, type, fromClient ? Origin.CLIENT : Origin.SERVER));
            } else if (outcomes.ran(statement)) {
                if (outcomes.hiddenUpserts() > 0) {
                    unnamedUpserts.add(new Unnamed(span.namespace(), statement));
                }
            } else if (outcomes.of(statement) == Outcome.UNCONFIRMED) {
                add(span.namespace(), run(statement, null, 1, IdType.MISSING, Origin.UNKNOWN));
            }
        }
    }

    /** The reply gives only their number. If that does not settle which namespaces got them, none is confirmed. */
    private void addHiddenUpserts() {
        if (unnamedUpserts.isEmpty()) {
            return;
        }
        long hidden = Math.min(outcomes.hiddenUpserts(), unnamedUpserts.size());
        boolean settled = hidden == unnamedUpserts.size()
                || unnamedUpserts.stream().map(Unnamed::namespace).distinct().count() == 1;
        for (Unnamed upsert : settled ? unnamedUpserts.subList(0, (int) hidden) : unnamedUpserts) {
            Outcome outcome = settled ? outcomes.of(upsert.statement()) : Outcome.UNCONFIRMED;
            boolean retried = outcomes.wasRetried(upsert.statement());
            add(upsert.namespace(), new Run(null, 1, IdType.MISSING, Origin.UNKNOWN, outcome, 0, false, retried));
        }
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
                error == null ? 0 : error.code(),
                error != null && error.duplicateId(),
                outcomes.wasRetried(statement));
    }

    private Part add(String namespace, Run run) {
        Part part = filling.get(namespace);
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
            filling.put(namespace, part);
        }
        part.runs.add(run);
        return part;
    }
}
