package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known under one {@link Session}: the statements and the end of a transaction, or the tries of a write. */
final class SessionWrites {
    /** Later tries are merged into these but not remembered. */
    private static final int MAX_TRIES = 16;

    /** DuplicateKey and DocumentValidationFailure. */
    private static final Set<Integer> FINAL_CODES = Set.of(11_000, 121);

    final Session session;

    /** The writes that wait for news. */
    final List<QueuedEntry> open = new ArrayList<>(1);

    long lastNews;

    private final List<List<QueuedEntry>> tries = new ArrayList<>(1);
    private List<QueuedEntry> unfinishedTry = new ArrayList<>(1);
    private @Nullable OverloadRetries overloadRetries;
    private int weight = 1;

    private Event.@Nullable Transaction verdict;
    private long firstCommit = Long.MAX_VALUE;

    SessionWrites(Session session) {
        this.session = session;
    }

    /** The group that a write would have left behind which was {@linkplain #isCompleteAlone complete} and passed on. */
    static SessionWrites after(Entry write, Session session) {
        SessionWrites group = new SessionWrites(session);
        QueuedEntry part = new QueuedEntry(write);
        group.add(part);
        group.close();
        part.left = true;
        return group;
    }

    /** Whether a write needs no news if no try came before it. */
    static boolean isCompleteAlone(Event.Write write, Session session) {
        List<Run> runs = write.runs();
        for (int i = 0; i < runs.size(); i++) {
            if (!isFinal(write, runs.get(i))) {
                return false;
            }
        }
        return !session.transaction() && write.part() == 1 && write.parts() == 1;
    }

    /** The runs of ids that it keeps in memory. */
    int weight() {
        return weight;
    }

    long unconfirmed() {
        return open.stream()
                .flatMap(part -> part.runs.stream())
                .mapToLong(run -> run.outcome() == Outcome.UNCONFIRMED ? run.count() : 0)
                .sum();
    }

    void add(QueuedEntry part) {
        part.open = true;
        open.add(part);
        weight += part.weight();
        if (session.transaction()) {
            if (overloadRetries == null) {
                overloadRetries = new OverloadRetries();
            }
            overloadRetries.add(part);
            return;
        }
        if (part.write().part() == 1) {
            unfinishedTry.clear();
        }
        unfinishedTry.add(part);
        if (part.write().part() == part.write().parts()) {
            RetryMerger.mergeAll(tries, unfinishedTry);
            if (tries.size() < MAX_TRIES) {
                tries.add(unfinishedTry);
            }
            unfinishedTry = new ArrayList<>(1);
        }
    }

    /** Nothing undoes a commit: a driver may send an abort after one whose reply it lost. */
    void hear(Event.Transaction news) {
        if (verdict != null && verdict.outcome() == Outcome.STORED) {
            return;
        }
        if (news.outcome() != Outcome.ABORTED) {
            firstCommit = Math.min(firstCommit, news.time());
        }
        if (news.outcome() != Outcome.UNCONFIRMED) {
            verdict = news;
        }
    }

    /** Whether no news could make an outcome better. */
    boolean isComplete() {
        if (session.transaction()) {
            return verdict != null;
        }
        for (QueuedEntry part : open) {
            for (Run run : part.runs) {
                if (!isFinal(part.write(), run)) {
                    return false;
                }
            }
        }
        return unfinishedTry.isEmpty();
    }

    /** Whether no retry could make its outcome better. */
    static boolean isFinal(Event.Write write, Run run) {
        return run.outcome() == Outcome.STORED || isRefusedForGood(write, run);
    }

    /** Other refusals, such as that of a member which is no longer primary, are what drivers retry. */
    private static boolean isRefusedForGood(Event.Write write, Run run) {
        return run.outcome() == Outcome.FAILED
                && write.answered()
                && (run.code() != 0
                        ? FINAL_CODES.contains(run.code())
                        : write.code() == 0 || FINAL_CODES.contains(write.code()));
    }

    /** Ends the wait of the open writes, and gives them. */
    List<QueuedEntry> close() {
        List<QueuedEntry> closed = List.copyOf(open);
        open.clear();
        for (QueuedEntry part : closed) {
            part.open = false;
            if (session.transaction()) {
                conclude(part);
            }
        }
        if (session.transaction()) {
            overloadRetries = null;
            weight = 1;
        }
        return closed;
    }

    private void conclude(QueuedEntry statement) {
        if (firstCommit != Long.MAX_VALUE) {
            statement.committed = firstCommit;
            statement.visible = Math.max(statement.visible, firstCommit);
        }
        // A commit does not show that a statement which got no reply, or an error, was part of the transaction.
        Event.Write write = statement.write();
        if (verdict == null || (verdict.outcome() == Outcome.STORED && (!write.answered() || write.code() != 0))) {
            return;
        }
        Outcome outcome = verdict.outcome();
        statement.visible = Math.max(statement.visible, verdict.timing().replied());
        statement.runs = statement.runs.stream()
                .map(run -> run.outcome() != Outcome.UNCONFIRMED || (outcome == Outcome.STORED && run.code() != 0)
                        ? run
                        : new Run(
                                run.first(), run.count(), run.type(), run.origin(), outcome, run.code(), false, false))
                .toList();
    }
}
