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

    private final WriteCommand command;

    /** Null if it tells nothing of single statements. */
    private final @Nullable WriteReply reply;

    private final boolean inTransaction;

    /** Whether the server says that an earlier try did every statement, whatever their numbers. */
    private boolean allRetried;

    /** A write error that may have left the transaction open, and after which nobody knows which statements ran. */
    private int doubt;

    /** Of the statements that ran and have no error. */
    private Outcome usual = Outcome.UNCONFIRMED;

    /** The statements after this one have the outcome {@link #afterStop}. */
    private int stop = NEVER;

    private Outcome afterStop = Outcome.FAILED;

    Outcomes(WriteCommand command, @Nullable WriteReply answer, boolean inTransaction) {
        this.command = command;
        this.inTransaction = inTransaction;
        this.reply = answer != null && answer.status().ok() && command.acknowledged() ? answer : null;
        if (reply != null) {
            read(reply);
        } else if (answer != null && !answer.status().ok()) {
            if (ErrorCodes.wroteNothing(answer.status(), command)
                    || (inTransaction && ErrorCodes.endedTransaction(answer.status()))) {
                usual = Outcome.FAILED;
            }
        }
    }

    private void read(WriteReply answer) {
        allRetried = answer.retried().cardinality() == command.statements();
        if (inTransaction) {
            readInTransaction(answer);
        } else if (answer.status().concernCode() == 0) {
            usual = Outcome.STORED;
        }
        if (answer.errorCount() > answer.errors().size()) {
            stop = answer.listedThrough();
            afterStop = abortTransaction() ? Outcome.ABORTED : Outcome.UNCONFIRMED;
        } else if (!answer.errors().isEmpty() && (command.ordered() || abortTransaction())) {
            stop = Collections.min(answer.errors().keySet());
            afterStop = of(stop) == Outcome.FAILED ? Outcome.FAILED : Outcome.UNCONFIRMED;
        }
        if (usual == Outcome.STORED && storedInserts() > answer.inserted()) {
            usual = Outcome.UNCONFIRMED;
        }
    }

    private void readInTransaction(WriteReply answer) {
        if (answer.errors().values().stream().anyMatch(error -> ErrorCodes.endedTransaction(error.code()))) {
            usual = Outcome.ABORTED;
        } else if (answer.errorCount() > 0) {
            doubt = answer.errors().values().stream()
                    .mapToInt(WriteError::code)
                    .min()
                    .orElse(ErrorCodes.UNKNOWN_ERROR);
        }
    }

    /** How many inserts the reply implies, to be checked against the number that it states. */
    private long storedInserts() {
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
            return inTransaction || ErrorCodes.refused(error.code(), command) ? Outcome.FAILED : Outcome.UNCONFIRMED;
        }
        return statement > stop ? afterStop : usual;
    }

    /** The write error that refused the statement or left it in doubt, else 0. */
    int codeOf(int statement) {
        WriteError error = errorOf(statement);
        if (error != null) {
            return error.code();
        }
        return of(statement) == Outcome.UNCONFIRMED ? doubt : 0;
    }

    @Nullable
    WriteError errorOf(int statement) {
        return reply == null ? null : reply.errors().get(statement);
    }

    boolean wasRetried(int statement) {
        return reply != null
                && (command.renumbered() ? allRetried : reply.retried().get(statement));
    }

    /** Also true if an earlier try did some statements, and the reply's numbers do not show which. */
    boolean mayHaveBeenRetried(int statement) {
        return wasRetried(statement)
                || (reply != null && command.renumbered() && !reply.retried().isEmpty());
    }

    /** Whether the command as a whole was refused. */
    boolean wroteNothing() {
        return usual == Outcome.FAILED;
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
