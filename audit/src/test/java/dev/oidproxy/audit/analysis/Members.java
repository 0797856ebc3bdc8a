package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The live analyses of a fleet in simulated time, which is in seconds from {@link Lists#START}. */
final class Members {
    private static final double TURN = 0.2;

    private record Sent(double time, long place, int member, Event event) {}

    /** How far the members' clocks have been stepped at a time. */
    DoubleUnaryOperator clockError = time -> 0;

    private final List<LiveAnalysis> members = new ArrayList<>();
    private final Queue<Sent> sent =
            new PriorityQueue<>(Comparator.comparingDouble(Sent::time).thenComparingLong(Sent::place));
    private final double pause;
    private final double[] nextComparison;
    private double now;
    private long places;
    private double last;

    /** @param pause between two comparisons of one member; the members take theirs at different moments */
    Members(int count, double pause) {
        this.pause = pause;
        this.nextComparison = IntStream.range(0, count)
                .mapToDouble(i -> pause * (i + 1) / count)
                .toArray();
        for (int i = 0; i < count; i++) {
            Event.Start start = new Event.Start(Traffic.at(0), name(i), "test", "assign", "standard", ownGenerator(i));
            LiveAnalysis member = new LiveAnalysis(
                    start, () -> Micros.instant(Traffic.at(clock(now))), finding -> List.of(), Observer.NONE);
            member.digest();
            members.add(member);
        }
    }

    static String name(int member) {
        return "member-" + member;
    }

    static long ownGenerator(int member) {
        return 0x7700000000L + 0x01010101L * member;
    }

    LiveAnalysis get(int member) {
        return members.get(member);
    }

    void send(double time, int member, Oid id) {
        send(time, member, Traffic.stored(id, 1), null);
    }

    void send(double time, int member, Run run, @Nullable Session session) {
        Event event = Traffic.write(
                Traffic.timing(clock(time), clock(time) + 0.001), Traffic.client("shop"), Traffic.NS, session, run);
        sent.add(new Sent(time, places++, member, event));
        last = Math.max(last, time);
    }

    /** Plays all that was sent, and goes on until each member has heard what the others made of it. */
    Members play() {
        return playUntil(last + 2 * pause + 8);
    }

    Members playUntil(double end) {
        while (now < end) {
            now += TURN;
            while (!sent.isEmpty() && sent.element().time <= now) {
                Sent next = sent.remove();
                get(next.member).offer(next.event);
            }
            for (int i = 0; i < members.size(); i++) {
                if (now >= nextComparison[i]) {
                    nextComparison[i] += pause;
                    get(i).compare(digestsBut(i));
                }
                get(i).turn();
            }
        }
        return this;
    }

    /** The members that have found a clone, by themselves or not. */
    List<Integer> alarmed() {
        return IntStream.range(0, members.size())
                .filter(i -> !clones(i).isEmpty())
                .boxed()
                .toList();
    }

    /** Those whose finding names another member. */
    List<Integer> alarmedByOthers() {
        return IntStream.range(0, members.size())
                .filter(i ->
                        clones(i).stream().anyMatch(finding -> finding.details().containsKey("members")))
                .boxed()
                .toList();
    }

    List<Finding> clones(int member) {
        Future<Summary> summary = get(member).ask((analysis, gaps) -> analysis.soFar());
        get(member).turn();
        try {
            return summary.get().findings().stream()
                    .filter(finding -> finding.kind() == Finding.Kind.CLONED_GENERATOR)
                    .toList();
        } catch (InterruptedException | ExecutionException e) {
            throw new AssertionError(e);
        }
    }

    private double clock(double time) {
        return time + clockError.applyAsDouble(time);
    }

    private Map<String, byte[]> digestsBut(int member) {
        Map<String, byte[]> digests = new HashMap<>();
        for (int i = 0; i < members.size(); i++) {
            if (i != member) {
                digests.put(name(i), get(i).digest());
            }
        }
        return digests;
    }
}
