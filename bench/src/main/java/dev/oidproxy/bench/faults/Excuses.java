package dev.oidproxy.bench.faults;

import dev.oidproxy.audit.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The reasons for which a document in the database may be missing from the log. One must fit the document's own
 * operation in time, and what the log counts is used up, so a small gap cannot cover a large loss.
 */
final class Excuses {
    enum Excuse {
        COUNTED_AS_UNKNOWN,
        IN_A_GAP,
        COMMIT_IN_A_GAP,
        IN_FLIGHT_AT_A_KILL
    }

    /** A gap counts only for the time in which the disk was full or the file gone. */
    record Gap(Period period, long documents) {}

    private static final class Allowance {
        final Excuse excuse;
        final Period period;
        final Predicate<Operation> applies;
        final boolean coversAcknowledged;
        long left;

        Allowance(Excuse excuse, Period period, Predicate<Operation> applies, boolean coversAcknowledged, long left) {
            this.excuse = excuse;
            this.period = period;
            this.applies = applies;
            this.coversAcknowledged = coversAcknowledged;
            this.left = left;
        }
    }

    private final List<Allowance> allowances = new ArrayList<>();
    private final List<Gap> gaps;

    Excuses(List<LogAccount.Unnamed> unnamed, List<Gap> gaps, List<Period> kills) {
        this.gaps = gaps;
        for (LogAccount.Unnamed run : unnamed) {
            if (run.outcome() == Outcome.STORED || run.outcome() == Outcome.UNCONFIRMED) {
                allowances.add(new Allowance(
                        Excuse.COUNTED_AS_UNKNOWN,
                        new Period(run.time(), run.time()),
                        operation -> operation.collection().equals(run.collection()),
                        run.outcome() == Outcome.STORED,
                        run.count()));
            }
        }
        for (Gap gap : gaps) {
            allowances.add(new Allowance(Excuse.IN_A_GAP, gap.period(), operation -> true, true, gap.documents()));
        }
        for (Period kill : kills) {
            allowances.add(new Allowance(Excuse.IN_FLIGHT_AT_A_KILL, kill, operation -> true, false, Long.MAX_VALUE));
        }
        allowances.sort(Comparator.<Allowance, Excuse>comparing(allowance -> allowance.excuse)
                .thenComparingLong(allowance -> allowance.period.to()));
    }

    /** For a document whose stored try the log lacks. Ask in the order in which the operations ended. */
    Optional<Excuse> forMissing(Operation operation, boolean acknowledged) {
        for (Allowance allowance : allowances) {
            if (allowance.left > 0
                    && (allowance.coversAcknowledged || !acknowledged)
                    && allowance.period.overlaps(operation.period())
                    && allowance.applies.test(operation)) {
                allowance.left--;
                return Optional.of(allowance.excuse);
            }
        }
        return Optional.empty();
    }

    /** For an acknowledged document that the log leaves unconfirmed: its commit or its retry may have been lost. */
    Optional<Excuse> forUnconfirmed(Operation operation) {
        return gaps.stream()
                .filter(gap -> gap.period().overlaps(operation.period()))
                .findAny()
                .map(gap -> Excuse.COMMIT_IN_A_GAP);
    }
}
