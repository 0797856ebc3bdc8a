package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One source of ids: who sent them, and what its counter and clock did. */
final class Generator {
    private static final int NAMES = 8;

    private final String name;
    private final Findings findings;
    private final Sighting first;
    private final Odometer odometer;
    private final List<String> apps = new ArrayList<>(1);
    private final List<String> drivers = new ArrayList<>(1);
    private final List<String> hosts = new ArrayList<>(1);
    private Origin origin;
    private Sighting latest;
    private long count;

    /** Made at the second sighting, since random ids give a generator each. */
    private @Nullable Watch watch;

    private boolean cloned;
    private boolean stepped;
    private boolean merged;

    private record Watch(Tracks tracks, ClockSteps steps, ClockOffset offset) {}

    Generator(String name, Sighting first, Findings findings) {
        this.name = name;
        this.findings = findings;
        this.first = first;
        this.odometer = new Odometer(first);
        this.origin = first.origin();
        this.latest = first;
        this.count = first.count();
        noteSender(first.client());
    }

    void observe(Sighting ids, SeenIds.Overlap overlap) {
        count += ids.count();
        if (!Objects.equals(ids.client(), latest.client())) {
            noteSender(ids.client());
        }
        latest = ids;
        if (overlap.repeats() == ids.count() || hasNoClock(ids.first())) {
            return;
        }
        if (watch == null) {
            watch = new Watch(new Tracks(), new ClockSteps(first), new ClockOffset(first));
            watch.tracks().add(first);
        }
        Watch watching = watch;
        if (odometer.move(ids, watching.tracks().add(ids))) {
            stepped(watching.steps().advance(ids));
            if (tellsTheTime(ids)) {
                skewed(watching.offset(), watching.offset().add(ids));
            }
        }
        Oid clash = overlap.clash();
        if (clash != null && odometer.isThisLap(Math.min(clash.seconds(), ids.second()))) {
            clashed(ids, clash, overlap.clashes());
        }
        if (ids.timed()) {
            twinned(watching.tracks().twins());
        }
    }

    /** Ids with the bytes of a server or proxy that a client sent: they say nothing of the generator. */
    void copied(Sighting ids) {
        count += ids.count();
    }

    /** Draws the conclusions that had to wait for the last id. */
    void finish() {
        Watch watching = watch;
        if (watching == null) {
            return;
        }
        stepped(watching.steps().finish());
        if (first.timed()) {
            skewed(watching.offset(), watching.offset().endSecond());
            return;
        }
        Tracks.Twins twins = watching.tracks().twins();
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

    void madeBy(Origin maker) {
        origin = maker;
    }

    String name() {
        return name;
    }

    long count() {
        return count;
    }

    Odometer odometer() {
        return odometer;
    }

    boolean hasWrongClock() {
        return stepped || skew() != null;
    }

    boolean hasStepped() {
        return stepped;
    }

    Summary.GeneratorRow row() {
        Double offset = watch == null || !first.timed() ? null : watch.offset().estimate();
        return new Summary.GeneratorRow(
                name,
                origin,
                List.copyOf(apps),
                List.copyOf(drivers),
                List.copyOf(hosts),
                count,
                offset,
                odometer.wraps(),
                Micros.instant(first.time()),
                Micros.instant(latest.time()));
    }

    /** Bounds made from a date, and Go's empty value, are no generator's work. */
    private static boolean hasNoClock(Oid id) {
        return id.generator() == 0 || id.generator() == Oid.MAX_GENERATOR;
    }

    /** A list has no arrival times, and the ids of a restore are old by nature. */
    private static boolean tellsTheTime(Sighting ids) {
        return ids.client() != null && !"mongorestore".equals(ids.client().app());
    }

    private @Nullable Double skew() {
        // The proxy's ids are stamped by the clock that times their arrival.
        return watch == null || origin == Origin.PROXY ? null : watch.offset().skew();
    }

    private void noteSender(@Nullable Client client) {
        if (client != null) {
            note(apps, client.app());
            note(hosts, client.host());
            if (client.driver() != null) {
                note(
                        drivers,
                        client.driverVersion() == null
                                ? client.driver()
                                : client.driver() + " " + client.driverVersion());
            }
        }
    }

    private static void note(List<String> names, @Nullable String name) {
        if (name != null && names.size() < NAMES && !names.contains(name)) {
            names.add(name);
        }
    }

    private void skewed(ClockOffset clock, long ids) {
        if (ids > 0 && skew() != null) {
            // Not the latest ids, which another application may have copied.
            Sighting witness = clock.freshest();
            // A server's clock is not the fault of the applications whose documents it stamps.
            findings.of(Finding.Kind.CLOCK_SKEW, name, () -> skewEvidence(clock))
                    .add(ids, witness.time(), witness.first(), origin == Origin.CLIENT ? witness.client() : null);
        }
    }

    private Fold.Evidence skewEvidence(ClockOffset clock) {
        double offset = Objects.requireNonNull(clock.skew());
        return new Fold.Evidence(
                "The freshest ids of %s are steadily %s %s their arrival."
                        .formatted(described(), Words.span(offset), offset < 0 ? "behind" : "ahead of"),
                Map.of("generator", name, "offsetSeconds", offset));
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
        findings.of(Finding.Kind.CLOCK_STEP, name, () -> new Fold.Evidence(text, details))
                .add(1, latest.timed() ? latest.time() : step.from() * Micros.SECOND, step.landed(), latest.client());
    }

    private void clashed(Sighting ids, Oid earlier, int clashes) {
        Fold fold = cloneFinding("used the same counter values in different seconds, with no lap between");
        fold.add(clashes, ids.time(), earlier, ids.client());
        fold.add(0, ids.time(), new Oid(ids.second(), earlier.tail()), null);
    }

    private void twinned(Tracks.@Nullable Twins twins) {
        if (twins != null && !cloned && !merged) {
            Fold fold = cloneFinding(
                    "ran two counters through the same seconds, " + Words.number(twins.distance()) + " values apart");
            fold.add(twins.ids(), latest.time(), null, latest.client());
            twins.examples().forEach(example -> fold.add(0, latest.time(), example, null));
        }
    }

    private Fold cloneFinding(String sign) {
        cloned = true;
        Fold fold = findings.of(
                Finding.Kind.CLONED_GENERATOR,
                name,
                () -> new Fold.Evidence(
                        "More than one process has the state of " + described() + ": it " + sign + ".",
                        Map.of("generator", name)));
        apps.forEach(fold::concerns);
        return fold;
    }

    private String described() {
        if (origin == Origin.SERVER || origin == Origin.PROXY) {
            return "the " + Text.label(origin) + "'s generator " + name;
        }
        String senders = apps.isEmpty() ? "" : String.join(", ", apps) + " ";
        return "generator " + name + (hosts.isEmpty() ? "" : " (" + senders + "on " + String.join(", ", hosts) + ")");
    }
}
