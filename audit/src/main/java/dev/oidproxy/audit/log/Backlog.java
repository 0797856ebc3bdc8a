package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import java.util.ArrayList;
import java.util.List;

/** The events that wait to be written. Its lock is never held while the disk works, so any thread may add to it. */
final class Backlog {
    private static final long HEAP = Runtime.getRuntime().maxMemory();

    /** Some 180,000 single inserts, with the launcher's heap. */
    private static final long MAX_BYTES_WHILE_STALLED = Math.min(64L << 20, HEAP / 7 * 2);

    /** While the disk answers, replies wait and so slow their senders. This is above what their requests can reserve. */
    private static final long MAX_BYTES = Math.min(160L << 20, HEAP / 3 * 2);

    private static final int EVENT_BYTES = 256;
    private static final int RUN_BYTES = 80;

    /** @param spooled how many of them, from the first, are in the spool too */
    record Batch(List<Event> events, int spooled) {}

    private final Tally dropped = new Tally();
    private List<Event> events = new ArrayList<>();
    private int spooled;
    private boolean tookUnspooled;
    private long waitingBytes;
    private long takenBytes;
    private long takenRecords;
    private long lost;
    private boolean closed;
    private boolean overflowing;
    private volatile boolean full;

    /** Once one event has found no room, all are dropped until the next {@link #take}, so that they make one gap. */
    synchronized void add(Event event, boolean stalled) {
        long bytes = bytesOf(event);
        if (closed
                || overflowing
                || takenBytes + waitingBytes + bytes > (stalled ? MAX_BYTES_WHILE_STALLED : MAX_BYTES)) {
            overflowing = true;
            full = !closed;
            dropped.add(event);
            lost++;
        } else {
            events.add(event);
            waitingBytes += bytes;
        }
    }

    /** Refuses while an event is in neither the spool nor the file, so that the spool continues the file without a hole. */
    synchronized boolean addSpooled(Event.Write write, Spool spool) {
        if (closed || overflowing || tookUnspooled || spooled < events.size() || !spool.put(write)) {
            return false;
        }
        events.add(write);
        spooled++;
        waitingBytes += bytesOf(write);
        return true;
    }

    /** The events count against the limit until {@link #release}. Those dropped after them are added to the tally. */
    synchronized Batch take(Tally missing) {
        Batch taken = new Batch(events, spooled);
        tookUnspooled = spooled < events.size();
        events = new ArrayList<>(2);
        spooled = 0;
        takenBytes = waitingBytes;
        takenRecords = taken.events().size();
        waitingBytes = 0;
        dropped.moveTo(missing);
        overflowing = false;
        return taken;
    }

    synchronized void release() {
        takenBytes = 0;
        takenRecords = 0;
        tookUnspooled = false;
        if (full && !overflowing) {
            full = false;
        }
    }

    synchronized void close() {
        closed = true;
    }

    /** From the first event that found no room until there is room again. */
    boolean isFull() {
        return full;
    }

    synchronized long waitingBytes() {
        return waitingBytes;
    }

    synchronized long unwritten() {
        return takenRecords + events.size();
    }

    synchronized long lost() {
        return lost;
    }

    /** An estimate. A namespace is as long as its client made it. */
    private static long bytesOf(Event event) {
        String ns = "";
        if (event instanceof Event.Write write) {
            ns = write.ns();
        } else if (event instanceof Event.Poll poll) {
            ns = poll.ns();
        } else if (event instanceof Event.Unfenced read) {
            ns = read.ns();
        } else if (event instanceof Event.Drop drop) {
            ns = drop.ns();
        } else if (event instanceof Event.Late late) {
            ns = late.ns();
        }
        return EVENT_BYTES + (long) RUN_BYTES * event.weight() + 2L * ns.length();
    }
}
