package dev.oidproxy.bench.faults;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.bench.faults.Evidence.Stored;
import dev.oidproxy.bench.faults.Excuses.Excuse;
import dev.oidproxy.bench.faults.Violation.Kind;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks clients, database and log against each other. */
final class Checker {
    /** A spooled record reaches the file at most this long after its reply, and by then the file may be gone. */
    static final long SPOOL_LAG = Micros.SECOND;

    final List<Violation> violations = new ArrayList<>();
    final Map<Excuse, Long> excused = new EnumMap<>(Excuse.class);
    final LogAccount log;

    private final Evidence evidence;
    private final Excuses excuses;

    Checker(Evidence evidence) throws IOException {
        this.evidence = evidence;
        this.log = new LogAccount(evidence.log(), violations::add);
        this.excuses = new Excuses(log.unnamed, checkGaps(), evidence.kills());
        checkDamage();
        checkIds();
        checkOperations();
    }

    /** A kill leaves a run without its end, and may leave a new file empty. A removal leaves one hole of a known size. */
    private void checkDamage() {
        Map<Damage.Kind, Integer> fromKills = new EnumMap<>(Damage.Kind.class);
        List<Long> holes =
                new ArrayList<>(evidence.removals().stream().map(Removal::lines).toList());
        for (Damage damage : log.damage) {
            boolean explained = switch (damage.kind()) {
                case UNCLEAN_STOP, EMPTY_FILE ->
                    fromKills.merge(damage.kind(), 1, Integer::sum)
                            <= evidence.kills().size();
                case MISSING_RECORDS -> holes.remove(Long.valueOf(damage.count()));
                default -> false;
            };
            if (!explained) {
                report(Kind.DAMAGED_LOG, damage.detail());
            }
        }
    }

    /** A gap must end with its fault. It may begin before, when a write arrived whose record was then lost. */
    private List<Excuses.Gap> checkGaps() {
        List<Period> faults = new ArrayList<>(evidence.fullDisks());
        for (Removal removal : evidence.removals()) {
            faults.add(new Period(
                    removal.period().from() - SPOOL_LAG, removal.period().to()));
        }
        List<Excuses.Gap> genuine = new ArrayList<>();
        for (Event.Gap gap : log.gaps) {
            Optional<Period> fault = faults.stream()
                    .filter(new Period(gap.time(), gap.time())::overlaps)
                    .findAny();
            if (fault.isPresent()) {
                long from = Math.max(gap.from(), fault.get().from());
                genuine.add(new Excuses.Gap(new Period(from, gap.time()), gap.documents()));
            } else {
                report(Kind.GAP_WITHOUT_CAUSE, new Period(gap.from(), gap.time()).toString());
            }
        }
        return genuine;
    }

    private void checkIds() {
        Map<Oid, String> collections = new HashMap<>();
        for (Stored document : evidence.documents()) {
            String other = collections.put(document.id(), document.collection());
            if (other != null) {
                report(Kind.ISSUED_TWICE, document + " has an id that is also in " + other);
            }
        }
        log.outcomes.forEach((key, outcome) -> {
            if (outcome == Outcome.STORED && !key.collection().equals(collections.get(key.id()))) {
                report(Kind.LOGGED_AS_STORED_BUT_NOT_IN_DATABASE, key.toString());
            }
        });
    }

    private void checkOperations() {
        Map<Long, List<Stored>> documents =
                evidence.documents().stream().collect(Collectors.groupingBy(Stored::operation));
        Set<Long> strangers = new HashSet<>(documents.keySet());
        evidence.operations().stream()
                .sorted(Comparator.comparingLong(operation -> operation.period().to()))
                .forEach(operation -> {
                    strangers.remove(operation.number());
                    check(operation, documents.getOrDefault(operation.number(), List.of()));
                });
        strangers.forEach(number -> report(Kind.IN_DATABASE_BUT_NOT_LOGGED, "no client made operation " + number));
    }

    private void check(Operation operation, List<Stored> documents) {
        BitSet present = new BitSet();
        for (Stored document : documents) {
            if (present.get(document.position())) {
                report(Kind.STORED_TWICE, document + " of " + operation);
            }
            present.set(document.position());
            checkLogged(document, operation);
        }
        int absent = present.nextClearBit(0);
        if (absent < operation.acknowledged()) {
            report(Kind.ACKNOWLEDGED_BUT_NOT_IN_DATABASE, "position " + absent + " of " + operation);
        }
    }

    private void checkLogged(Stored document, Operation operation) {
        boolean acknowledged = document.position() < operation.acknowledged();
        LogAccount.Key key = new LogAccount.Key(document.collection(), document.id());
        Outcome outcome = log.outcomes.get(key);
        if (outcome == Outcome.STORED || (outcome == Outcome.UNCONFIRMED && !acknowledged)) {
            return;
        }
        Optional<Excuse> excuse = Optional.empty();
        // A fault may take a record away, but it never makes a final outcome false.
        if (outcome == null || log.provisional.contains(key)) {
            excuse = outcome == Outcome.UNCONFIRMED
                    ? excuses.forUnconfirmed(operation)
                    : excuses.forMissing(operation, acknowledged);
        }
        if (excuse.isPresent()) {
            excused.merge(excuse.get(), 1L, Long::sum);
        } else {
            report(
                    acknowledged ? Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED : Kind.IN_DATABASE_BUT_NOT_LOGGED,
                    document + " of " + operation + (outcome == null ? " is not in the log" : " is " + outcome));
        }
    }

    private void report(Kind kind, String detail) {
        violations.add(new Violation(kind, detail));
    }
}
