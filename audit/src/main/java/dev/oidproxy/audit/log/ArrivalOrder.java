package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Takes one proxy's events in log order, which is that of the replies, and passes them on in arrival order. An event
 * waits for every request that arrived before it. At the capacity the oldest stops waiting, so the slow request that
 * held it up comes late, but nothing is dropped.
 */
public final class ArrivalOrder implements Consumer<Event> {
    private record Held(long seq, long place, Event event) {}

    private int capacity;
    private final Consumer<Event> next;
    private final Queue<Held> held =
            new PriorityQueue<>(Comparator.comparingLong(Held::seq).thenComparingLong(Held::place));
    private long weight;
    private long places;
    private long low = Long.MIN_VALUE;
    private long highest = Long.MIN_VALUE;

    /** The capacity is a sum of {@link Event#weight}. */
    public ArrivalOrder(int capacity, Consumer<Event> next) {
        this.capacity = capacity;
        this.next = next;
    }

    @Override
    public void accept(Event event) {
        // What is not a request keeps its place behind the requests that were logged before it.
        long seq = highest;
        if (event instanceof Event.Request request) {
            seq = request.timing().seq();
            highest = Math.max(highest, seq);
            low = request.timing().low();
        }
        if (held.isEmpty() && seq <= low) {
            next.accept(event);
            return;
        }
        held.add(new Held(seq, places++, event));
        weight += event.weight();
        while (!held.isEmpty() && (held.element().seq() <= low || weight > capacity)) {
            release();
        }
        if (event instanceof Event.End) {
            drain();
        }
    }

    /** Passes on all that still waits. */
    public void drain() {
        while (!held.isEmpty()) {
            release();
        }
    }

    /** Takes effect with the next event. */
    void resize(int newCapacity) {
        capacity = newCapacity;
    }

    private void release() {
        Event event = held.remove().event();
        weight -= event.weight();
        next.accept(event);
    }
}
