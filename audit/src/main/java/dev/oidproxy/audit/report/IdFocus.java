package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.internal.focus.Block;
import dev.oidproxy.audit.internal.focus.Focus;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The writes that the stories of some ids depend on:
 *
 * <ul>
 *   <li>all that their generators made, for the findings;
 *   <li>those with higher ids until each was answered, for what overtook it;
 *   <li>those that polls name as their bounds, and each namespace's first of every second, for where its readers were.
 * </ul>
 */
final class IdFocus implements Focus {
    /** A write with no answer is taken to become visible a little later. */
    private static final long MARGIN = 2 * Micros.SECOND;

    /** Generators of the legacy layout are judged by their families, which differ in these bits. */
    private static final int PID_BITS = 16;

    private static final int RECENT_RUNS = 8192;
    private static final int OPEN_BOUNDS = 4096;
    private static final int SECONDS = 1024;
    private static final int LOST_BOUNDS = 100_000;

    private final List<Oid> ids;
    private final long[] families;
    private final Map<Oid, Long> lastReplies = new ConcurrentHashMap<>();

    /** Of the bounds whose writes were not near their polls. They may be in another proxy's file. */
    private final NavigableSet<Long> secondsOfBounds = new ConcurrentSkipListSet<>();

    private volatile boolean needsAll;

    IdFocus(List<Oid> ids) {
        this.ids = ids;
        this.families = ids.stream().mapToLong(IdFocus::family).sorted().toArray();
    }

    static boolean holds(Run run, Oid id) {
        Oid first = run.first();
        return first != null
                && first.seconds() == id.seconds()
                && first.generator() == id.generator()
                && id.counter() >= first.counter()
                && id.counter() - first.counter() < run.count();
    }

    @Override
    public Lookout lookout(IntConsumer keep) {
        return new InFile(keep);
    }

    @Override
    public boolean isAbout(Event.Write write) {
        return write.runs().stream()
                .anyMatch(run -> isOfFamily(run.first()) && ids.stream().anyMatch(id -> holds(run, id)));
    }

    @Override
    public boolean needs(Block block) {
        Long bound = secondsOfBounds.ceiling(block.lowestSecond());
        return needsAll
                || (bound != null && bound <= block.highestSecond())
                || lastReplies.entrySet().stream()
                        .anyMatch(use -> block.highestSecond() >= use.getKey().seconds()
                                && block.earliest() <= use.getValue() + MARGIN);
    }

    private boolean isOfFamily(@Nullable Oid id) {
        return id != null && Arrays.binarySearch(families, family(id)) >= 0;
    }

    private static long family(Oid id) {
        return id.generator() >>> PID_BITS;
    }

    private static long bitOf(Oid id) {
        return 1L << (id.generator() % Long.SIZE);
    }

    private record Placed(Oid first, Run run, int line) {}

    private record Second(String ns, long second) {}

    private final class InFile implements Lookout {
        private final IntConsumer keep;
        private final @Nullable Second[] seconds = new Second[SECONDS];

        /** A run waits here for the poll that names it, and a bound waits in {@code bounds} for its run to leave. */
        private final Queue<Placed> recent = new ArrayDeque<>();

        private final NavigableSet<Oid> bounds = new TreeSet<>();

        /** A bit for each generator of a bound, which spares most runs the search. */
        private long generatorBits;

        InFile(IntConsumer keep) {
            this.keep = keep;
        }

        @Override
        public void see(int line, Event event) {
            if (event instanceof Event.Write write) {
                List<Run> runs = write.runs();
                for (int i = 0; i < runs.size(); i++) {
                    see(line, write, runs.get(i));
                }
            } else if (event instanceof Event.Poll poll && !Arrival.hasNoGenerator(poll.bound())) {
                bounds.add(poll.bound());
                generatorBits |= bitOf(poll.bound());
                if (bounds.size() > OPEN_BOUNDS) {
                    matchAll();
                }
            } else if (event instanceof Event.Drop) {
                Arrays.fill(seconds, null);
            }
        }

        @Override
        public void finish() {
            matchAll();
        }

        private void see(int line, Event.Write write, Run run) {
            Oid first = run.first();
            if (first == null) {
                return;
            }
            if (isFirstOfSecond(write.ns(), first.seconds()) || Arrival.hasNoGenerator(first)) {
                keep.accept(line);
            }
            if (isOfFamily(first)) {
                keep.accept(line);
                for (Oid id : ids) {
                    if (holds(run, id)) {
                        lastReplies.merge(id, write.timing().replied(), Math::max);
                    }
                }
            }
            recent.add(new Placed(first, run, line));
            if (recent.size() > RECENT_RUNS) {
                match(recent.remove());
            }
        }

        private boolean isFirstOfSecond(String ns, long second) {
            int slot = (31 * ns.hashCode() + (int) second) & (SECONDS - 1);
            Second known = seconds[slot];
            if (known != null && known.second == second && known.ns.equals(ns)) {
                return false;
            }
            seconds[slot] = new Second(ns, second);
            return true;
        }

        private void match(Placed placed) {
            if ((generatorBits & bitOf(placed.first)) == 0) {
                return;
            }
            for (Oid bound = bounds.ceiling(placed.first);
                    bound != null && holds(placed.run, bound);
                    bound = bounds.higher(bound)) {
                keep.accept(placed.line);
                bounds.remove(bound);
            }
        }

        private void matchAll() {
            recent.forEach(this::match);
            if (!needsAll) {
                bounds.forEach(bound -> secondsOfBounds.add(bound.seconds()));
                if (secondsOfBounds.size() > LOST_BOUNDS) {
                    needsAll = true;
                }
            }
            bounds.clear();
        }
    }
}
