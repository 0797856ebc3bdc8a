package dev.oidproxy.bench.faults;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.audit.log.Settlement;
import dev.oidproxy.bench.faults.Violation.Kind;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the log says, resolved as {@code export} resolves it, and what is wrong with the log taken alone. */
final class LogAccount {
    private static final int MAX_HELD_RUNS = 100_000;

    record Key(String collection, Oid id) {}

    /** Documents that the log counts without naming them. */
    record Unnamed(String collection, long time, int count, Outcome outcome) {}

    /** The write that an id was issued to. All tries of a retryable write are one. */
    private record Recipient(String proxy, @Nullable Session session, long seq) {}

    final Map<Key, Outcome> outcomes = new HashMap<>();
    /** The ids of transactions and retryable writes, whose outcome a record that was lost could have changed. */
    final Set<Key> provisional = new HashSet<>();

    final List<Unnamed> unnamed = new ArrayList<>();
    final List<Event.Gap> gaps = new ArrayList<>();
    final List<Damage> damage = new ArrayList<>();
    final Map<Origin, Long> byOrigin = new EnumMap<>(Origin.class);
    final Map<Outcome, Long> byOutcome = new EnumMap<>(Outcome.class);
    long retries;

    private final Map<Oid, Recipient> issued = new HashMap<>();
    private final Consumer<Violation> violations;

    LogAccount(Path log, Consumer<Violation> violations) throws IOException {
        this.violations = violations;
        Settlement settlement = new Settlement(MAX_HELD_RUNS, this::addSettled, other -> {}, delayed -> {});
        Consumer<Entry> attempts = this::addAttempt;
        LogReader.read(List.of(log), attempts.andThen(settlement), damage::add, progress -> {});
        settlement.drain();
    }

    private void addAttempt(Entry entry) {
        if (entry.event() instanceof Event.Gap gap) {
            gaps.add(gap);
        } else if (entry.event() instanceof Event.Write write) {
            Session session = write.session();
            boolean retryable = session != null && !session.transaction();
            Recipient recipient = new Recipient(
                    entry.proxy(), session, retryable ? 0 : write.timing().seq());
            write.runs().stream().filter(run -> run.origin() == Origin.PROXY).forEach(run -> issue(run, recipient));
        }
    }

    private void issue(Run run, Recipient recipient) {
        Oid first = run.first();
        for (int i = 0; first != null && i < run.count(); i++) {
            Recipient earlier = issued.put(first.plus(i), recipient);
            if (earlier != null && !earlier.equals(recipient)) {
                violations.accept(
                        new Violation(Kind.ISSUED_TWICE, first.plus(i) + " went to " + earlier + " and " + recipient));
            }
        }
    }

    private void addSettled(Settled settled) {
        String collection = settled.write().ns().replace(Evidence.DATABASE + ".", "");
        retries += settled.repeat() ? 1 : 0;
        for (Run run : settled.write().runs()) {
            byOrigin.merge(run.origin(), (long) run.count(), Long::sum);
            byOutcome.merge(run.outcome(), (long) run.count(), Long::sum);
            Oid first = run.first();
            if (first == null) {
                unnamed.add(new Unnamed(collection, settled.write().time(), run.count(), run.outcome()));
                continue;
            }
            for (int i = 0; i < run.count(); i++) {
                Key key = new Key(collection, first.plus(i));
                if (settled.write().session() != null && run.outcome() != Outcome.ABORTED) {
                    provisional.add(key);
                }
                if (outcomes.put(key, run.outcome()) != null) {
                    violations.accept(new Violation(Kind.LISTED_TWICE, key.toString()));
                }
            }
        }
    }
}
