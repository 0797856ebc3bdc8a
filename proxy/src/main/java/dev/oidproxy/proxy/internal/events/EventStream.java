package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Timing;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Numbers requests as they arrive, and gives each event to every listener in one order. */
public final class EventStream {
    /** A request's place in arrival order. It ends by {@link #publish} or {@link #discard}. */
    static final class Ticket {
        private final long seq;
        private final long arrived;

        // Those in flight form a ring, so opening and ending one needs no hashing and no search.
        private Ticket earlier = this;
        private Ticket later = this;

        private Ticket(long seq, long arrived) {
            this.seq = seq;
            this.arrived = arrived;
        }
    }

    /** Makes the events of one request. */
    interface Parts<E extends Event> {
        E part(Timing timing, int index);
    }

    private final List<Listener> listeners;
    private final InstantSource clock;

    /** Stands between the newest ticket in flight and the oldest. */
    private final Ticket ring = new Ticket(0, 0);

    private long nextSeq = 1;

    public EventStream(List<Listener> listeners, InstantSource clock) {
        this.listeners = listeners;
        this.clock = clock;
    }

    public long now() {
        return Micros.of(clock.instant());
    }

    List<Listener> listeners() {
        return listeners;
    }

    synchronized Ticket open() {
        Ticket ticket = new Ticket(nextSeq++, now());
        ticket.earlier = ring.earlier;
        ticket.later = ring;
        ring.earlier.later = ticket;
        ring.earlier = ticket;
        return ticket;
    }

    synchronized void discard(Ticket ticket) {
        ticket.earlier.later = ticket.later;
        ticket.later.earlier = ticket.earlier;
        ticket.earlier = ticket;
        ticket.later = ticket;
    }

    synchronized <E extends Event> List<E> publish(Ticket ticket, int count, Parts<E> parts) {
        discard(ticket);
        long low = ring.later == ring ? nextSeq : ring.later.seq;
        long replied = now();
        List<E> events = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            // Until its last part, the request itself is still to come.
            long lowest = i == count - 1 ? low : Math.min(low, ticket.seq);
            events.add(parts.part(new Timing(ticket.seq, lowest, ticket.arrived, replied), i));
            tell(events.get(i));
        }
        return events;
    }

    /** For a request whose event awaits no reply. */
    public void publishNow(Function<Timing, Event> event) {
        publish(open(), 1, (timing, index) -> event.apply(timing));
    }

    /** For an event that is about no request. */
    public void publishNow(Event event) {
        tell(event);
    }

    public void primaryChanged() {
        listeners.forEach(Listener::primaryChanged);
    }

    private synchronized void tell(Event event) {
        for (Listener listener : listeners) {
            listener.heard(event);
        }
    }
}
