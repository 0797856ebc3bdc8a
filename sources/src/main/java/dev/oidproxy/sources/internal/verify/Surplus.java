package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.verify.Claim.Standing;
import dev.oidproxy.sources.internal.verify.Differences.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Explains the ids of one collection that the log does not have as stored. Those that a server made are set against the
 * logged writes that left ids to it, by number and by second: the write whose time runs out first is served first.
 */
final class Surplus {
    private static final List<Standing> OF_SERVERS =
            List.of(Standing.STORED, Standing.UNASKED, Standing.UNCONFIRMED, Standing.HIDDEN);
    private static final List<Standing> OF_OTHERS = List.of(Standing.HIDDEN);

    private interface Served {
        void accept(long lastSecond, long count);
    }

    private static final class Open {
        final Claim claim;
        long left;

        Open(Claim claim) {
            this.claim = claim;
            this.left = claim.count();
        }
    }

    private final Claims unknown;
    private final Makers makers;
    private final Period.Watched watched;
    private final Selection selection;
    private final Differences.Namespace differences;
    private final Map<Standing, Queue<Open>> open = new EnumMap<>(Standing.class);
    private final Displaced displaced = new Displaced();

    /** The runs of one generator in one second. */
    private final List<Claim> group = new ArrayList<>();

    Surplus(Claims unknown, Makers makers, Period period, Selection selection, Differences.Namespace differences) {
        this.unknown = unknown;
        this.makers = makers;
        this.watched = period.of(differences.ns);
        this.selection = selection;
        this.differences = differences;
    }

    void explain(Claims found) {
        String ns = differences.ns;
        for (Claim run = found.peek(ns); run != null; found.advance(), run = found.peek(ns)) {
            if (run.standing() == Standing.UNCONFIRMED) {
                differences.add(Status.PRESENT, run);
                continue;
            }
            if (!group.isEmpty() && !sameSecondAndGenerator(group.get(0).low(), run.low())) {
                explainGroup();
            }
            group.add(run);
        }
        if (!group.isEmpty()) {
            explainGroup();
        }
        moveTo(Long.MAX_VALUE);
    }

    private void explainGroup() {
        Oid low = group.get(0).low();
        moveTo(low.seconds());
        long all = group.stream().mapToLong(Claim::count).sum();
        long left = all;
        boolean server = makers.isServer(low.generator());
        boolean judged = isWatched(low);
        Served served = !server ? (lastSecond, count) -> {} : judged ? displaced::passOn : displaced::add;
        for (Standing standing : server ? OF_SERVERS : OF_OTHERS) {
            long taken = take(standing, left, served);
            left -= taken;
            if (standing == Standing.UNCONFIRMED) {
                report(Status.PRESENT, taken, all);
            }
        }
        long undecided = !judged ? left : server ? displaced.explain(left) : 0;
        differences.undecided += undecided;
        report(Status.UNLOGGED, left - undecided, all);
        group.clear();
    }

    /** By its own time and, if its generator's clock is known to be wrong, by the true one as well. */
    private boolean isWatched(Oid id) {
        Makers.Maker maker = makers.of(id.generator());
        long second = maker == null ? id.seconds() : maker.trueSecond(id.seconds());
        return watched.has(id.seconds(), maker != null)
                && watched.has(second, maker != null)
                && selection.covers(second * Micros.SECOND);
    }

    /** Of a part of the group only the number is known. */
    private void report(Status status, long count, long all) {
        if (count == all) {
            group.forEach(run -> differences.add(status, run));
        } else if (count > 0) {
            Claim first = group.get(0);
            Oid high = group.get(group.size() - 1).high();
            differences.add(status, new Claim(first.ns(), 0, first.low(), high, (int) count, false, first.standing()));
        }
    }

    private long take(Standing standing, long wanted, Served served) {
        Queue<Open> writes = queue(standing);
        long taken = 0;
        while (taken < wanted && !writes.isEmpty()) {
            Open write = writes.element();
            long share = Math.min(write.left, wanted - taken);
            taken += share;
            write.left -= share;
            served.accept(write.claim.high().seconds(), share);
            if (write.left == 0) {
                writes.remove();
            }
        }
        return taken;
    }

    /** Opens the writes whose ids may have this second, and closes those whose ids had to be earlier. */
    private void moveTo(long second) {
        String ns = differences.ns;
        for (Claim next = unknown.peek(ns); next != null && next.low().seconds() <= second; next = unknown.peek(ns)) {
            unknown.advance();
            closeBefore(next.low().seconds());
            queue(next.standing()).add(new Open(next));
            if (next.standing() == Standing.STORED || next.standing() == Standing.UNCONFIRMED) {
                differences.checked += next.count();
                differences.counted += next.count();
            }
        }
        closeBefore(second);
        displaced.moveTo(second);
    }

    private void closeBefore(long second) {
        for (Queue<Open> writes : open.values()) {
            while (!writes.isEmpty() && writes.element().claim.high().seconds() < second) {
                Open write = writes.remove();
                Claim claim = write.claim;
                if (claim.standing() == Standing.STORED) {
                    differences.add(
                            Status.ABSENT,
                            new Claim(
                                    claim.ns(),
                                    0,
                                    claim.low(),
                                    claim.high(),
                                    (int) write.left,
                                    false,
                                    claim.standing()));
                }
            }
        }
    }

    private Queue<Open> queue(Standing standing) {
        return open.computeIfAbsent(
                standing, unused -> new PriorityQueue<>(Comparator.comparing((Open write) -> write.claim.high())));
    }

    private static boolean sameSecondAndGenerator(Oid one, Oid other) {
        return one.seconds() == other.seconds() && one.generator() == other.generator();
    }
}
