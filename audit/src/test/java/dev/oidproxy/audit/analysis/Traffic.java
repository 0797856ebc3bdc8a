package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plays writes and polls into an analysis as a proxy would log them. Times are seconds from {@link Lists#START}. */
final class Traffic {
    static final String NS = "shop.orders";

    Function<Event, String> proxyOf = event -> "p";

    private final List<Event> events = new ArrayList<>();

    static long at(double seconds) {
        return Lists.START * Micros.SECOND + Math.round(seconds * Micros.SECOND);
    }

    static Oid id(double seconds, long generator, int counter) {
        return Oid.of(at(seconds) / Micros.SECOND, generator, counter);
    }

    static Client client(String app) {
        return new Client(1, "10.0.0.1:5000", app, "nodejs", "7.0.0");
    }

    static Timing timing(double arrived, double replied) {
        return new Timing(0, 0, at(arrived), at(replied));
    }

    static Run stored(Oid first, int count) {
        return Run.of(first, count, Origin.CLIENT, Outcome.STORED);
    }

    static Event.Write write(Timing timing, Client client, String ns, @Nullable Session session, Run run) {
        return new Event.Write(
                timing,
                client,
                "insert",
                ns,
                session,
                null,
                true,
                0,
                0,
                null,
                1,
                1,
                List.of(run),
                new Layout(false, null));
    }

    Traffic add(Event event) {
        events.add(event);
        return this;
    }

    Traffic insert(double time, String app, Run run) {
        return add(write(timing(time, time + 0.001), client(app), NS, null, run));
    }

    /** A writer that sends each id as it makes it. */
    Traffic writer(String app, long generator, double clockOffset, double from, double to, double perSecond) {
        for (double time = from; time < to; time += 1 / perSecond) {
            insert(time, app, stored(id(time + clockOffset, generator, (int) Math.round(time * perSecond)), 1));
        }
        return this;
    }

    Analysis play(Limits limits, Observer observer) {
        Analysis analysis = new Analysis(limits, observer);
        Pipeline pipeline = new Pipeline(Limits.REPORT, analysis);
        feed(pipeline);
        pipeline.drain();
        return analysis;
    }

    void feed(Pipeline pipeline) {
        events.stream()
                .sorted(Comparator.comparingLong(Traffic::place))
                .forEach(event -> pipeline.entry(new Entry(proxyOf.apply(event), event)));
    }

    /** A test that sets the clock back gives the true time as the sequence number. */
    private static long place(Event event) {
        return event instanceof Event.Request request && request.timing().seq() != 0
                ? request.timing().seq()
                : event.time();
    }

    Summary review() {
        return play(Limits.REPORT, Observer.NONE).finish();
    }

    List<Miss> misses() {
        return misses(Limits.REPORT);
    }

    List<Miss> misses(Limits limits) {
        List<Miss> misses = new ArrayList<>();
        Analysis analysis = play(limits, new Observer() {
            @Override
            public void missed(Miss miss) {
                misses.add(miss);
            }
        });
        analysis.finish();
        return misses.stream()
                .map(analysis::inHindsight)
                .filter(Objects::nonNull)
                .toList();
    }
}
