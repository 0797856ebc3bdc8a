package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.audit.internal.pipeline.Detector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Gathers the periods in which a member of a fleet had no lease, by proxy. */
final class FenceGapDetector implements Detector {
    private static final int NAMED_PERIODS = 10;

    /** Proxies beyond the subjects of {@link Findings} still need their periods merged, to be counted once. */
    private static final int PROXIES = 4096;

    private final Findings findings;
    private final RecentMap<String, Periods> byProxy = new RecentMap<>(PROXIES);

    private record Period(long from, long to) {
        boolean touches(Period other) {
            return from <= other.to && other.from <= to;
        }

        String words() {
            return Times.period(Micros.instant(from), Micros.instant(to));
        }

        Map<String, String> details() {
            return new TreeMap<>(Map.of(
                    "from",
                    Micros.instant(from).toString(),
                    "to",
                    Micros.instant(to).toString()));
        }
    }

    private static final class Periods {
        private final Deque<Period> latest = new ArrayDeque<>();
        private double earlierSeconds;

        /** Returns whether it is a new one. */
        boolean add(Period period) {
            Period last = latest.peekLast();
            if (last != null && last.touches(period)) {
                latest.removeLast();
                latest.add(new Period(Math.min(last.from, period.from), Math.max(last.to, period.to)));
                return false;
            }
            latest.add(period);
            if (latest.size() > NAMED_PERIODS) {
                earlierSeconds += seconds(latest.remove());
            }
            return true;
        }

        Evidence evidence(String proxy, long count) {
            double seconds = earlierSeconds
                    + latest.stream().mapToDouble(Periods::seconds).sum();
            String when =
                    count == 1 ? " (" + latest.element().words() + " UTC)" : " in " + Words.count(count, "period");
            String headline = "The fleet's fence did not cover proxy " + proxy + " for " + Words.span(seconds) + when
                    + ", so readers on other members may have missed documents";
            String text = "Proxy " + proxy + " had no lease in its fleet"
                    + (count > latest.size() ? " in " + Words.count(count, "period") + ", the latest being " : ": ")
                    + latest.stream().map(Period::words).collect(Collectors.joining(", "))
                    + " UTC. The other members did not wait for its writes then, so their readers may have missed"
                    + " documents.";
            List<Map<String, String>> periods =
                    latest.stream().map(Period::details).toList();
            return new Evidence(headline, text, Map.of("proxy", proxy, "seconds", seconds, "periods", periods));
        }

        private static double seconds(Period period) {
            return (period.to - period.from) / (double) Micros.SECOND;
        }
    }

    FenceGapDetector(Findings findings) {
        this.findings = findings;
    }

    @Override
    public void other(Entry entry) {
        if (!(entry.event() instanceof Event.Uncovered uncovered)) {
            return;
        }
        String proxy = entry.proxy();
        // A clock that was set back meanwhile puts the end before the start.
        Period period =
                new Period(Math.min(uncovered.from(), uncovered.time()), Math.max(uncovered.from(), uncovered.time()));
        Periods periods = byProxy.getOrAdd(proxy, Periods::new, forgotten -> {});
        findings.of(Finding.Kind.FENCE_GAP, "proxy " + proxy, count -> periods.evidence(proxy, count))
                .add(periods.add(period) ? 1 : 0, period.from, null, null)
                .add(0, period.to, null, null);
    }
}
