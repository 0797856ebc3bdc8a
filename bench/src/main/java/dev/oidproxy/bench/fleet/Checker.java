package dev.oidproxy.bench.fleet;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.bench.faults.Period;
import dev.oidproxy.bench.fleet.Evidence.Call;
import dev.oidproxy.bench.fleet.Evidence.Miss;
import dev.oidproxy.bench.fleet.Evidence.Stored;
import dev.oidproxy.bench.fleet.Violation.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.bson.types.ObjectId;

/** Compares what each reader got with the database, and holds every loss against the periods that were not covered. */
final class Checker {
    /** How far a logged period may fall short of the measured one, at each end and between two records. */
    private static final long SLACK = Micros.SECOND / 2;

    /** A proxy that says for longer than this after its fault that it has no lease is no longer excused by it. */
    private static final long RECOVERY = 10 * Micros.SECOND;

    /** Below what one silent member costs, so the bound must be free of such holds most of the time. */
    private static final long MEDIAN_DELAY_LIMIT = 10 * Micros.SECOND;

    /** The longest fault, and after it a read that waits for as long as it may. */
    private static final long WORST_DELAY_LIMIT = 50 * Micros.SECOND;

    /** Delays run from a write's acknowledgement to the reader's receipt, in microseconds. */
    record Account(int received, int lost, long medianDelay, long worstDelay) {}

    final List<Violation> violations = new ArrayList<>();
    final Map<String, Account> readers = new TreeMap<>();

    /** A line for each, excused or not. */
    final List<String> losses = new ArrayList<>();

    private final Evidence evidence;
    private final List<Period> excuses = new ArrayList<>();

    Checker(Evidence evidence) {
        this.evidence = evidence;
        List<Strike> outlasting =
                evidence.strikes().stream().filter(Strike::outlastedLease).toList();
        outlasting.forEach(this::checkLogged);
        if (evidence.reportedPeriods() < outlasting.size()) {
            violate(
                    Kind.PERIOD_NOT_REPORTED,
                    "report counts " + evidence.reportedPeriods() + " periods for " + outlasting.size() + " faults");
        }
        checkAcknowledged();
        evidence.received().forEach(this::checkReader);
    }

    private void checkLogged(Strike strike) {
        Period fault = strike.period();
        List<Period> logged = evidence.uncovered().getOrDefault(strike.target(), List.of()).stream()
                .filter(fault::overlaps)
                .toList();
        long reached = fault.from() + Timing.LEASE.toNanos() / 1000;
        for (Period period :
                logged.stream().sorted(Comparator.comparingLong(Period::from)).toList()) {
            if (period.from() <= reached + SLACK) {
                reached = Math.max(reached, period.to());
            }
        }
        if (logged.isEmpty() || reached + SLACK < fault.to()) {
            violate(Kind.PERIOD_NOT_LOGGED, strike + "; its log has " + logged);
        }
        Period allowed = new Period(fault.from(), fault.to() + RECOVERY);
        for (Period period : evidence.uncovered().getOrDefault(strike.target(), List.of())) {
            if (period.overlaps(allowed)) {
                excuses.add(new Period(Math.max(period.from(), allowed.from()), Math.min(period.to(), allowed.to())));
            }
        }
    }

    private void checkAcknowledged() {
        Map<Long, Long> stored =
                evidence.documents().stream().collect(Collectors.groupingBy(Stored::call, Collectors.counting()));
        evidence.calls().forEach((number, call) -> {
            long count = stored.getOrDefault(number, 0L);
            if (count < call.acknowledged()) {
                violate(Kind.ACKNOWLEDGED_BUT_NOT_IN_DATABASE, "call " + number + " has " + count + ": " + call);
            }
        });
    }

    private void checkReader(String reader, Map<ObjectId, Long> received) {
        List<Long> delays = new ArrayList<>();
        for (Stored document : evidence.documents()) {
            Call call = Objects.requireNonNull(evidence.calls().get(document.call()), "a document that nobody sent");
            Long receipt = received.get(document.id());
            if (receipt == null) {
                checkLoss(
                        new Miss(reader, document.id()),
                        call,
                        new Period(document.sent(), call.period().to()));
            } else {
                delays.add(Math.max(0, receipt - call.period().to()));
            }
        }
        if (delays.isEmpty()) {
            violate(Kind.SLOW_READER, reader + " got nothing");
            return;
        }
        delays.sort(null);
        Account account = new Account(
                delays.size(),
                evidence.documents().size() - delays.size(),
                delays.get(delays.size() / 2),
                delays.get(delays.size() - 1));
        readers.put(reader, account);
        if (account.medianDelay() > MEDIAN_DELAY_LIMIT || account.worstDelay() > WORST_DELAY_LIMIT) {
            violate(Kind.SLOW_READER, reader + ": " + account);
        }
    }

    private void checkLoss(Miss miss, Call call, Period underWay) {
        String loss = "%s lost %s from %s, under way %s, after the %s"
                .formatted(miss.reader(), miss.id(), call.writer(), underWay, lastStrikeBefore(underWay.to()));
        losses.add(loss);
        if (excuses.stream().noneMatch(underWay::overlaps)) {
            violate(Kind.LOST_WHILE_COVERED, loss);
        } else if (!evidence.named().contains(miss)) {
            violate(Kind.LOSS_NOT_NAMED, loss);
        }
    }

    private String lastStrikeBefore(long time) {
        return evidence.strikes().stream()
                .filter(strike -> strike.period().from() <= time)
                .reduce((earlier, later) -> later)
                .map(Strike::toString)
                .orElse("start");
    }

    private void violate(Kind kind, String detail) {
        violations.add(new Violation(kind, detail));
    }
}
