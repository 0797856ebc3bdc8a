package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stretches of counter values in which a generator's ids move. In one process the counter and the clock rise
 * together, so however its ids are delayed, two separate stretches never cover the same seconds. Twins' do.
 */
public final class CounterTracks {
    private static final int MOST = 8;
    private static final int AHEAD = 4096;
    private static final int BEHIND = 256;

    /** Fewer ids than this may be the work of descheduled threads. */
    private static final int SEVERAL = 8;

    private static final int APART = 1024;
    private static final int FAR_APART = 1 << 18;
    private static final int VERY_FAR_APART = 1 << 20;
    private static final int MANY_TURNS = 32;
    private static final int ADJOINING = 64;
    private static final int IDLE = 1024;

    /** Ids dated further than this from their arrival may be a backfill by several threads, so more proof is asked. */
    private static final long FRESH = 3600 * Micros.SECOND;

    /** The longest that a process is taken to stay behind other members while its clock goes back or its queue waits. */
    private static final long AWAY = 120 * Micros.SECOND;

    private static final class Track {
        final Oid first;
        final long firstArrival;
        long lastArrival;
        long low;
        long head;
        long startSecond;
        long headSecond;
        long inHeadSecond;
        long count;
        long strays;
        long turns;
        long lastUse;

        Track(Oid first, long arrival) {
            this.first = first;
            this.firstArrival = arrival;
            low = first.counter();
            head = low;
        }

        /** The last second that is not the word of one straggler. */
        long firmSecond() {
            return inHeadSecond >= SEVERAL ? headSecond : headSecond - 1;
        }

        /** How far its counter moves in that time. */
        long travelIn(long micros) {
            return (head - low) * micros / Math.max(Micros.SECOND, lastArrival - firstArrival);
        }

        boolean isOrderly() {
            return count >= SEVERAL && strays * SEVERAL <= count;
        }

        boolean isDense() {
            return count >= 2 * (headSecond - startSecond + 1);
        }

        /** The counter values between this track's head and the other's start, going forward. */
        long gapTo(Track other) {
            return (other.low - head) & Oid.MAX_COUNTER;
        }

        /** Negative if the two overlap. */
        long gapBetween(Track other) {
            long around = gapTo(other) + other.gapTo(this) + (head - low) + (other.head - other.low);
            return around == Oid.LAP ? Math.min(gapTo(other), other.gapTo(this)) : -1;
        }
    }

    /** Two tracks that cover the same seconds. */
    public static final class Twins {
        private final Track one;
        private final Track other;

        private Twins(Track one, Track other) {
            this.one = one;
            this.other = other;
        }

        public List<Oid> examples() {
            return List.of(one.first, other.first);
        }

        public long distance() {
            return Math.abs(Arrival.distance(one.head, other.head));
        }

        public long ids() {
            return Math.min(one.count, other.count);
        }

        /** If one ends where the other begins, they were one process that went over the same seconds twice. */
        public boolean stayedApart() {
            return one.gapBetween(other) > ADJOINING;
        }
    }

    private final List<Track> tracks = new ArrayList<>(2);
    private final boolean partial;
    private long uses;
    private @Nullable Twins twins;

    /** @param partial whether any stretch of a process's ids may pass another member of a fleet, and leave a gap here */
    public CounterTracks(boolean partial) {
        this.partial = partial;
    }

    /** Returns whether the ids took a track over the top of the counter. */
    public boolean add(Arrival ids) {
        Track track = trackFor(ids);
        long first = track.head + Arrival.distance(track.head, ids.first().counter());
        long last = first + ids.count() - 1;
        boolean wrapped = Math.floorDiv(last, Oid.LAP) > Math.floorDiv(track.head, Oid.LAP);
        if (track.count < SEVERAL / 2) {
            track.startSecond = Math.max(track.startSecond, ids.second());
        }
        if (ids.second() == track.headSecond) {
            track.inHeadSecond += ids.count();
        } else if (ids.second() > track.headSecond && last >= track.head) {
            track.headSecond = ids.second();
            track.inHeadSecond = ids.count();
        } else if (ids.second() > track.headSecond) {
            track.strays += ids.count();
        }
        track.low = Math.min(track.low, first);
        track.head = Math.max(track.head, last);
        track.count += ids.count();
        track.lastArrival = ids.time();
        track.turns += track.lastUse == uses && uses > 0 ? 0 : 1;
        track.lastUse = ++uses;
        for (int i = 0; twins == null && i < tracks.size(); i++) {
            Track other = tracks.get(i);
            if (other != track && areTwins(track, other, Math.abs(ids.offset()) < FRESH) && !mayBeOne(track, other)) {
                twins = new Twins(other, track);
            }
        }
        return wrapped;
    }

    public @Nullable Twins twins() {
        return twins;
    }

    /** Sorting a list by id hides a clock step, but the last track then begins earlier than the one before it ends. */
    public ClockSteps.@Nullable Step stepInSortedList() {
        for (Track after : tracks) {
            boolean last = tracks.stream().noneMatch(other -> other != after && follows(after, other));
            for (Track before : tracks) {
                long back = before.headSecond - after.startSecond;
                if (last
                        && back >= 2
                        && before != after
                        && before.isOrderly()
                        && after.isOrderly()
                        && before.gapTo(after) <= ADJOINING
                        && after.isDense()
                        && ClockSteps.staysToTheEnd(back, after.count, after.headSecond - after.startSecond)) {
                    return new ClockSteps.Step(after.first, before.headSecond);
                }
            }
        }
        return null;
    }

    private static boolean follows(Track track, Track other) {
        int beyond = Arrival.distance(track.head, other.head);
        return beyond > 0 && beyond < VERY_FAR_APART;
    }

    private static boolean areTwins(Track one, Track other, boolean fresh) {
        if (!one.isOrderly() || !other.isOrderly()) {
            return false;
        }
        long gap = one.gapBetween(other);
        long turns = Math.min(one.turns, other.turns);
        if (one.firmSecond() > other.startSecond && other.firmSecond() > one.startSecond) {
            boolean interleaved = fresh && turns >= 2;
            return gap > (interleaved ? APART : FAR_APART) && (interleaved || (one.isDense() && other.isDense()));
        }
        // Before a second has passed, only a distance out of all proportion to their pace tells them from threads.
        long pace = Math.max(one.head - one.low, other.head - other.low);
        return turns >= MANY_TURNS && one.startSecond == other.startSecond && gap > VERY_FAR_APART && gap > 100 * pace;
    }

    /** The pace is that of the quickest track, since one that a queue has added to seems slow. */
    private boolean mayBeOne(Track one, Track other) {
        return partial
                && (Math.min(one.turns, other.turns) < SEVERAL / 2
                        || tracks.stream().anyMatch(track -> one.gapBetween(other) <= track.travelIn(AWAY)));
    }

    private Track trackFor(Arrival ids) {
        Track nearest = null;
        int least = Integer.MAX_VALUE;
        for (Track track : tracks) {
            int step = Arrival.distance(track.head, ids.first().counter());
            // A sorted list gives each second of a track in one piece, so a jump within it leads to another track.
            int reach = !ids.timed() && ids.second() == track.headSecond ? BEHIND : AHEAD;
            if (step >= -BEHIND && step <= reach && Math.abs(step) < least) {
                nearest = track;
                least = Math.abs(step);
            }
        }
        if (nearest != null) {
            return nearest;
        }
        if (tracks.size() == MOST) {
            tracks.remove(Collections.min(tracks, Comparator.comparingLong(this::worth)));
        }
        Track track = new Track(ids.first(), ids.time());
        tracks.add(track);
        return track;
    }

    private long worth(Track track) {
        return uses - track.lastUse > IDLE ? track.lastUse - uses : track.count;
    }
}
