package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.audit.internal.generator.ClockOffset;
import dev.oidproxy.audit.internal.generator.ClockSteps;
import dev.oidproxy.audit.internal.generator.CounterFront;
import dev.oidproxy.audit.internal.generator.CounterTracks;
import dev.oidproxy.audit.internal.generator.SeenIds;
import dev.oidproxy.audit.internal.generator.Sketch;
import dev.oidproxy.audit.internal.generator.Trail;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One source of ids: who sent them, and what its counter and clock did. */
final class Generator {
    private static final String SAME_COUNTER = "used the same counter values in different seconds, with no lap between";
    private static final String TWO_COUNTERS = "ran two counters through the same seconds";

    /** A member's name comes from the fleet's store. */
    private static final int MEMBER_NAME = 200;

    final String name;
    final CounterFront front;
    Origin origin;
    long count;
    boolean stepped;

    /** Only in a fleet, and only for a client's generator. */
    @Nullable
    Trail trail;

    private final Findings findings;
    private final Observer observer;
    private final Arrival first;
    private final List<String> apps = new ArrayList<>(1);
    private final List<String> drivers = new ArrayList<>(1);
    private final List<String> hosts = new ArrayList<>(1);
    private final List<String> members = new ArrayList<>(0);
    private Arrival latest;

    /** Made at the second arrival, since random ids give a generator each. */
    private @Nullable Watch watch;

    private boolean cloned;
    private boolean merged;

    private record Watch(CounterTracks tracks, ClockSteps steps, ClockOffset offset) {}

    Generator(String name, Arrival first, Findings findings, Observer observer) {
        this.observer = observer;
        this.name = name;
        this.findings = findings;
        this.first = first;
        this.front = new CounterFront(first);
        this.origin = first.origin();
        this.latest = first;
        this.count = first.count();
        noteSender(first.client());
    }

    void observe(Arrival ids, SeenIds.Overlap overlap, boolean inFleet) {
        count += ids.count();
        if (!Objects.equals(ids.client(), latest.client())) {
            noteSender(ids.client());
        }
        latest = ids;
        if (overlap.repeats() == ids.count() || Arrival.hasNoGenerator(ids.first())) {
            return;
        }
        if (watch == null) {
            watch = new Watch(new CounterTracks(inFleet), new ClockSteps(first), new ClockOffset(first));
            watch.tracks().add(first);
        }
        Watch watching = watch;
        if (front.move(ids, watching.tracks().add(ids))) {
            stepped(watching.steps().advance(ids));
            if (tellsTheTime(ids)) {
                skewed(watching.offset().add(ids));
            }
        }
        Oid clash = overlap.clash();
        if (clash != null && isThisLap(Math.min(clash.seconds(), ids.second()))) {
            clashed(ids, clash, overlap.clashes());
        }
        if (ids.timed()) {
            twinned(watching.tracks().twins());
        }
    }

    void extendTrail(Arrival ids) {
        if (Arrival.hasNoGenerator(ids.first())) {
            return;
        }
        if (trail == null) {
            trail = new Trail(ids);
        } else if (trail.generator() == ids.first().generator()) {
            // Otherwise its bytes are drawn anew for each id, and no other member knows it by these.
            trail.add(ids);
        }
    }

    /** Counts once for each member, however often that member's digest shows it. */
    void clonedBehind(String member, Sketch.Sign sign, List<Oid> examples, long time) {
        int known = members.size();
        FindingBuilder.note(members, member.substring(0, Math.min(member.length(), MEMBER_NAME)));
        if (members.size() > known) {
            FindingBuilder finding = cloneFinding(sign == Sketch.Sign.SAME_COUNTER ? SAME_COUNTER : TWO_COUNTERS);
            examples.forEach(example -> finding.add(0, time, example, null));
            finding.add(1, time, examples.isEmpty() ? latest.first() : null, null);
        }
    }

    /** Draws the conclusions that had to wait for the last id. */
    void finish() {
        Watch watching = watch;
        if (watching == null) {
            return;
        }
        stepped(watching.steps().finish());
        if (first.timed()) {
            skewed(watching.offset().endSecond());
            return;
        }
        CounterTracks.Twins twins = watching.tracks().twins();
        if (twins != null && twins.stayedApart()) {
            twinned(twins);
        }
        if (!stepped) {
            stepped(watching.tracks().stepInSortedList());
        }
    }

    /** Counts in the ids of a generator that turned out to be this one under other bytes. */
    void absorb(Generator other) {
        count += other.count;
        merged = true;
    }

    /** Whether its clock is known to have been wrong between those times. A short step shows as no skew. */
    boolean hadWrongClock(long from, long to) {
        ClockOffset.Fault fault = fault();
        if (fault == null) {
            return stepped;
        }
        return fault.first().time() < to && (fault.ended() == null || from < fault.ended());
    }

    Summary.GeneratorRow row() {
        Double offset = watch == null || !first.timed() ? null : watch.offset().estimate();
        ClockOffset.Fault fault = fault();
        return new Summary.GeneratorRow(
                name,
                origin,
                List.copyOf(apps),
                List.copyOf(drivers),
                List.copyOf(hosts),
                count,
                offset,
                front.wraps(),
                Micros.instant(first.time()),
                Micros.instant(latest.time()),
                fault == null ? null : fault.worstSeconds(),
                fault == null || fault.ended() == null ? null : Micros.instant(fault.ended()));
    }

    /** A list has no arrival times, a commit may come long after its ids, and those of a restore are old by nature. */
    private static boolean tellsTheTime(Arrival ids) {
        return ids.timed()
                && !ids.transaction()
                && (ids.client() == null || !"mongorestore".equals(ids.client().app()));
    }

    private boolean isThisLap(long second) {
        return front.isThisLap(second) && (trail == null || !trail.mayHaveLappedElsewhere(second));
    }

    private ClockOffset.@Nullable Fault fault() {
        // The proxy's ids are stamped by the clock that times their arrival.
        return watch == null || origin == Origin.PROXY ? null : watch.offset().fault();
    }

    private void noteSender(@Nullable Client client) {
        if (client != null) {
            String version = client.driverVersion() == null ? "" : " " + client.driverVersion();
            FindingBuilder.note(apps, client.app());
            FindingBuilder.note(hosts, client.host());
            FindingBuilder.note(drivers, client.driver() == null ? null : client.driver() + version);
        }
    }

    private void skewed(long ids) {
        ClockOffset.Fault fault = ids > 0 ? fault() : null;
        if (fault != null) {
            FindingBuilder finding = findings.of(Finding.Kind.CLOCK_SKEW, name, unused -> skewEvidence());
            // A server's clock is not the fault of the applications whose documents it stamps.
            Client client = origin == Origin.CLIENT ? fault.first().client() : null;
            finding.in(fault.first().ns())
                    .add(0, fault.first().time(), fault.first().first(), client);
            finding.in(fault.last().ns())
                    .add(ids, fault.last().time(), fault.last().first(), null);
            observer.suspected(name);
        }
    }

    private Evidence skewEvidence() {
        ClockOffset clock = Objects.requireNonNull(watch).offset();
        ClockOffset.Fault fault = Objects.requireNonNull(clock.fault());
        double worst = fault.worstSeconds();
        double now = Objects.requireNonNull(clock.estimate());
        Instant began = Micros.instant(fault.first().time());
        String size = Words.span(worst) + (worst < 0 ? " slow" : " fast");
        String gap = Words.span(worst) + (worst < 0 ? " behind" : " ahead of") + " their arrival";
        Map<String, Object> details = new HashMap<>(Map.of(
                "generator",
                name,
                "offsetSeconds",
                worst,
                "latestOffsetSeconds",
                now,
                "firstId",
                fault.first().first().toString()));
        if (fault.ended() != null) {
            Instant ended = Micros.instant(fault.ended());
            details.put("ended", ended.toString());
            return new Evidence(
                    "The clock of %s was up to %s from %s UTC, and is right again"
                            .formatted(owner(), size, Times.period(began, ended)),
                    "The freshest ids of %s were up to %s, beginning with %s. Since %s UTC they are on time."
                            .formatted(described(), gap, fault.first().first(), Times.time(ended)),
                    details,
                    "Find out why that host lost the time, and read again whatever was paged by _id in that period.");
        }
        String upTo = Math.abs(worst - now) > 1 ? "up to " : "";
        return new Evidence(
                "The clock of %s is %s%s, since %s UTC".formatted(owner(), upTo, size, Times.time(began)),
                "The freshest ids of %s are steadily %s%s, beginning with %s."
                        .formatted(described(), upTo, gap, fault.first().first()),
                details);
    }

    private void stepped(ClockSteps.@Nullable Step step) {
        // Clones have a clock each, and take turns at the front of the counter.
        if (step == null || cloned) {
            return;
        }
        stepped = true;
        Objects.requireNonNull(watch).offset().stepped();
        String text = step.isOverflow()
                ? "The clock of %s passed the last second that an ObjectId can hold, in 2106, and began again at 1970."
                        .formatted(described())
                : "The clock of %s went back %s and stayed there, while its counter went on."
                        .formatted(described(), Words.span((double) step.seconds()));
        Map<String, Object> details = Map.of("generator", name, "stepSeconds", -step.seconds());
        long time = latest.timed() ? latest.time() : step.from() * Micros.SECOND;
        String headline = "The clock of " + owner()
                + (step.isOverflow()
                        ? " passed 2106 and began again"
                        : " went back " + Words.span((double) step.seconds()))
                + " at " + Times.time(Micros.instant(time)) + " UTC";
        findings.of(Finding.Kind.CLOCK_STEP, name, unused -> new Evidence(headline, text, details))
                .in(latest.ns())
                .add(1, time, step.firstAfter(), latest.client());
        observer.suspected(name);
    }

    private void clashed(Arrival ids, Oid earlier, int clashes) {
        FindingBuilder finding = cloneFinding(SAME_COUNTER);
        finding.add(clashes, ids.time(), earlier, ids.client());
        finding.add(0, ids.time(), new Oid(ids.second(), earlier.tail()), null);
    }

    private void twinned(CounterTracks.@Nullable Twins twins) {
        if (twins != null && !cloned && !merged) {
            FindingBuilder finding =
                    cloneFinding(TWO_COUNTERS + ", " + Words.number(twins.distance()) + " values apart");
            finding.add(twins.ids(), latest.time(), null, latest.client());
            twins.examples().forEach(example -> finding.add(0, latest.time(), example, null));
        }
    }

    private FindingBuilder cloneFinding(String sign) {
        cloned = true;
        FindingBuilder finding = findings.of(Finding.Kind.CLONED_GENERATOR, name, count -> cloneEvidence(sign));
        observer.suspected(name);
        finding.in(latest.ns());
        apps.forEach(finding::concerns);
        return finding;
    }

    private Evidence cloneEvidence(String sign) {
        String headline = "Several processes share " + described() + ", so their ids can collide";
        String text = "More than one process has the state of " + described() + ": it " + sign + ".";
        if (members.isEmpty()) {
            return new Evidence(headline, text, Map.of("generator", name));
        }
        String elsewhere = " Its ids also pass through the fleet's member" + (members.size() == 1 ? " " : "s ")
                + String.join(", ", members);
        return new Evidence(
                headline + "." + elsewhere,
                text + elsewhere + ".",
                Map.of("generator", name, "members", List.copyOf(members)));
    }

    /** The shortest name by which its owner knows it. */
    private String owner() {
        return origin == Origin.CLIENT && !apps.isEmpty() ? String.join(", ", apps) : described();
    }

    private String described() {
        if (origin == Origin.SERVER || origin == Origin.PROXY) {
            return "the " + Text.label(origin) + "'s generator " + name;
        }
        String senders = apps.isEmpty() ? "" : String.join(", ", apps) + " ";
        return "generator " + name + (hosts.isEmpty() ? "" : " (" + senders + "on " + String.join(", ", hosts) + ")");
    }
}
