package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteReply;
import dev.oidproxy.codec.WriteReply.WriteError;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** What became of each statement of a write. Nothing is called stored or failed unless the reply proves it. */
final class Outcomes {
    private static final int NEVER = Integer.MAX_VALUE;

    /** Null if it tells nothing of single statements. */
    private final @Nullable WriteReply reply;

    private final boolean inTransaction;

    /** Of the statements that ran and have no error. */
    private Outcome usual = Outcome.UNCONFIRMED;

    /** The statements after this one have the outcome {@link #afterStop}. */
    private int stop = NEVER;

    private Outcome afterStop = Outcome.FAILED;

    Outcomes(WriteCommand command, @Nullable WriteReply answer, boolean inTransaction) {
        this.inTransaction = inTransaction;
        this.reply = answer != null && answer.status().ok() && command.acknowledged() ? answer : null;
        if (reply != null) {
            read(command, reply);
        } else if (answer != null && !answer.status().ok()) {
            // A statement that fails after it has begun takes its whole transaction with it.
            if (inTransaction || ErrorCodes.wroteNothing(answer.status(), command.statements())) {
                usual = Outcome.FAILED;
            }
        }
    }

    private void read(WriteCommand command, WriteReply answer) {
        if (inTransaction) {
            usual = answer.errorCount() > 0 ? Outcome.ABORTED : Outcome.UNCONFIRMED;
        } else if (answer.status().concernCode() == 0) {
            usual = Outcome.STORED;
        }
        if (answer.errorCount() > answer.errors().size()) {
            stop = answer.listedThrough();
            afterStop = inTransaction ? Outcome.ABORTED : Outcome.UNCONFIRMED;
        } else if (!answer.errors().isEmpty() && (command.ordered() || inTransaction)) {
            stop = Collections.min(answer.errors().keySet());
            afterStop = of(stop) == Outcome.FAILED ? Outcome.FAILED : Outcome.UNCONFIRMED;
        }
        if (usual == Outcome.STORED && storedInserts(command) > answer.inserted()) {
            usual = Outcome.UNCONFIRMED;
        }
    }

    /** How many inserts the reply implies, to be checked against the number that it states. */
    private long storedInserts(WriteCommand command) {
        long stored = 0;
        for (Span span : command.spans()) {
            if (span.kind() == Span.Kind.UPSERT) {
                continue;
            }
            if (areAlike()) {
                stored += span.count();
                continue;
            }
            for (int i = 0; i < span.count(); i++) {
                stored += of(span.index() + i) == Outcome.STORED ? 1 : 0;
            }
        }
        return stored;
    }

    /** Whether every statement has the same outcome, with no error or retry to tell of. */
    boolean areAlike() {
        return reply == null || (reply.errorCount() == 0 && reply.retried().isEmpty());
    }

    Outcome of(int statement) {
        WriteError error = errorOf(statement);
        if (error != null) {
            return !inTransaction && ErrorCodes.leavesDoubt(error.code()) ? Outcome.UNCONFIRMED : Outcome.FAILED;
        }
        return statement > stop ? afterStop : usual;
    }

    @Nullable
    WriteError errorOf(int statement) {
        return reply == null ? null : reply.errors().get(statement);
    }

    boolean wasRetried(int statement) {
        return reply != null && reply.retried().get(statement);
    }

    /** Whether the reply says that the statement ran without error, and so whether it upserted. */
    boolean ran(int statement) {
        return reply != null && statement <= stop && errorOf(statement) == null;
    }

    WriteReply.@Nullable Upsert upsertOf(int statement) {
        return reply == null ? null : reply.upserts().get(statement);
    }

    /** How many upserts inserted a document that the reply does not name. */
    long hiddenUpserts() {
        return reply == null ? 0 : reply.upsertCount() - reply.upserts().size();
    }

    boolean abortTransaction() {
        return usual == Outcome.ABORTED;
    }
}
