package dev.oidproxy.proxy.internal.admin;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.proxy.internal.events.Listener;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** Documents by origin and outcome, for the metrics. Each attempt counts; a transaction counts when it ends. */
public final class WriteCounts implements Listener {
    /** The oldest beyond this is counted as unconfirmed. */
    private static final int MAX_OPEN_TRANSACTIONS = 10_000;

    private final long[][] documents = new long[Origin.values().length][Outcome.values().length];
    private final RecentMap<Session, Map<Origin, Long>> open = new RecentMap<>(MAX_OPEN_TRANSACTIONS);
    private long unread;
    private LongConsumer latencyMicros = micros -> {};

    synchronized void onLatency(LongConsumer micros) {
        latencyMicros = micros;
    }

    @Override
    public synchronized void heard(Event event) {
        if (event instanceof Event.Write write) {
            addWrite(write);
        } else if (event instanceof Event.Transaction end && end.outcome() != Outcome.UNCONFIRMED) {
            Map<Origin, Long> provisional = open.remove(end.session());
            if (provisional != null) {
                settle(provisional, end.outcome());
            }
        } else if (event instanceof Event.Unread) {
            unread++;
        }
    }

    private void addWrite(Event.Write write) {
        Session session = write.session();
        for (Run run : write.runs()) {
            if (session != null && session.transaction() && write.answered() && run.outcome() == Outcome.UNCONFIRMED) {
                open.getOrAdd(session, () -> new EnumMap<>(Origin.class), lost -> settle(lost, Outcome.UNCONFIRMED))
                        .merge(run.origin(), (long) run.count(), Long::sum);
            } else {
                add(run.origin(), run.outcome(), run.count());
            }
        }
        if (write.answered() && write.part() == 1) {
            latencyMicros.accept(write.timing().replied() - write.timing().arrived());
        }
    }

    private void settle(Map<Origin, Long> provisional, Outcome outcome) {
        provisional.forEach((origin, count) -> add(origin, outcome, count));
    }

    @SuppressWarnings("EnumOrdinal")
    private void add(Origin origin, Outcome outcome, long count) {
        documents[origin.ordinal()][outcome.ordinal()] += count;
    }

    @SuppressWarnings("EnumOrdinal")
    synchronized long documents(Origin origin, Outcome outcome) {
        return documents[origin.ordinal()][outcome.ordinal()];
    }

    synchronized long unread() {
        return unread;
    }
}
