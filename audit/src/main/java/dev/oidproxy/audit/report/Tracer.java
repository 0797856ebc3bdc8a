package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Miss;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Watches an analysis for all that concerns one id. */
final class Tracer implements Observer {
    private static final int USES = 100;
    private static final int CANDIDATES = 5;
    private static final int NAMESPACES = 10_000;

    private static final class Found {
        final Settled settled;
        final Run run;
        Trace.@Nullable Overtakers overtakers;

        Found(Settled settled, Run run, Trace.@Nullable Overtakers overtakers) {
            this.settled = settled;
            this.run = run;
            this.overtakers = overtakers;
        }
    }

    private final Oid id;
    private final List<Found> uses = new ArrayList<>();
    private final List<Found> candidates = new ArrayList<>();
    private final List<Miss> misses = new ArrayList<>();
    private final Map<String, Trace.Overtakers> higher = new HashMap<>();
    private Event.@Nullable Server server;
    private Event.@Nullable Start proxy;
    private long tries;

    Tracer(Oid id) {
        this.id = id;
    }

    void attempted(Entry entry) {
        if (entry.event() instanceof Event.Write write) {
            for (Run run : write.runs()) {
                tries += holds(run) ? 1 : 0;
            }
        }
    }

    @Override
    public void happened(Entry entry) {
        if (entry.event() instanceof Event.Server hello && Objects.equals(hello.generator(), id.generator())) {
            server = hello;
        } else if (entry.event() instanceof Event.Start start && start.generator() == id.generator()) {
            proxy = start;
        }
    }

    @Override
    public void written(Settled settled) {
        Event.Write write = settled.write();
        for (Run run : write.runs()) {
            Oid first = run.first();
            if (holds(run)) {
                if (uses.size() < USES) {
                    uses.add(new Found(settled, run, higher.get(write.ns())));
                }
            } else if (first == null) {
                if (run.origin() == Origin.SERVER && candidates.size() < CANDIDATES && isOfThatTime(write)) {
                    candidates.add(new Found(settled, run, null));
                }
            } else if (id.isBelow(first) && run.outcome().mayBeStored()) {
                overtaking(settled, run, first);
            }
        }
    }

    @Override
    public void missed(Miss miss) {
        if (misses.size() < USES && !id.isBelow(miss.low()) && !miss.high().isBelow(id)) {
            misses.add(miss);
        }
    }

    Trace conclude(Analysis analysis, Summary summary) {
        String name = Oid.generatorHex(id.generator());
        Summary.GeneratorRow row = summary.generators().stream()
                .filter(generator -> generator.generator().equals(name))
                .findAny()
                .orElse(null);
        Origin origin = origin(row);
        boolean unseenServerId = uses.isEmpty() && origin == Origin.SERVER;
        List<Trace.Passed> passes = misses.stream()
                .filter(miss -> miss.run().first() != null || unseenServerId)
                .map(analysis::inHindsight)
                .filter(Objects::nonNull)
                .map(Tracer::passed)
                .distinct()
                .limit(CANDIDATES)
                .toList();
        return new Trace(
                id,
                id.time(),
                name,
                id.counter(),
                origin,
                evidence(origin, row),
                uses.stream().map(Tracer::use).toList(),
                tries,
                unseenServerId ? candidates.stream().map(Tracer::use).toList() : List.of(),
                passes,
                summary.findings().stream()
                        .filter(finding -> finding.subject().equals(name))
                        .toList());
    }

    private boolean holds(Run run) {
        Oid first = run.first();
        return first != null
                && first.seconds() == id.seconds()
                && first.generator() == id.generator()
                && id.counter() >= first.counter()
                && id.counter() - first.counter() < run.count();
    }

    private boolean isOfThatTime(Event.Write write) {
        long offset = server == null ? 0 : server.clockOffset();
        return TimeUnit.MICROSECONDS.toSeconds(write.time() + offset) <= id.seconds()
                && TimeUnit.MICROSECONDS.toSeconds(write.timing().replied() + offset) >= id.seconds();
    }

    private void overtaking(Settled settled, Run run, Oid first) {
        Event.Write write = settled.write();
        Trace.Overtakers these = new Trace.Overtakers(
                run.count(), first, write.client().app(), write.client().address(), Micros.instant(write.time()));
        if (higher.size() < NAMESPACES || higher.containsKey(write.ns())) {
            higher.merge(write.ns(), these, Tracer::plus);
        }
        for (Found use : uses) {
            if (settled.visible() < use.settled.visible()
                    && use.settled.write().ns().equals(write.ns())) {
                use.overtakers = use.overtakers == null ? these : plus(use.overtakers, these);
            }
        }
    }

    private static Trace.Overtakers plus(Trace.Overtakers earlier, Trace.Overtakers later) {
        return new Trace.Overtakers(
                earlier.count() + later.count(), earlier.first(), earlier.app(), earlier.client(), earlier.arrived());
    }

    private @Nullable Origin origin(Summary.@Nullable GeneratorRow row) {
        if (proxy != null) {
            return Origin.PROXY;
        }
        if (server != null || (row != null && row.origin() == Origin.SERVER)) {
            return Origin.SERVER;
        }
        return uses.isEmpty() ? null : uses.get(0).run.origin();
    }

    private String evidence(@Nullable Origin origin, Summary.@Nullable GeneratorRow row) {
        Origin logged = uses.isEmpty() ? null : uses.get(0).run.origin();
        String copy = logged == Origin.CLIENT ? " A client sent it, so this is a copy." : "";
        if (origin == Origin.PROXY) {
            return logged == Origin.PROXY
                    ? "The proxy: the document came without an _id, and the proxy added this one."
                    : "The proxy: it carries the generator bytes of proxy "
                            + Objects.requireNonNull(proxy).proxy() + "." + copy;
        }
        if (origin == Origin.SERVER) {
            String named =
                    server == null ? "that upserts have revealed" : "that " + server.address() + " gave in hello";
            return logged == Origin.SERVER
                    ? "The server: its reply named this id, which the request did not contain."
                    : "The server: it carries the generator bytes " + named + "." + copy;
        }
        if (origin != null) {
            return "The client: the id was in the request, so the driver or the application made it.";
        }
        if (row == null) {
            return "Unknown: no id, server or proxy in the log has these generator bytes.";
        }
        String apps = row.apps().isEmpty() ? null : String.join(", ", row.apps());
        return "Unknown, but " + Words.count(row.count(), "other id") + " with these generator bytes came from "
                + Page.sender(apps, String.join(", ", row.addresses())) + ".";
    }

    private static Trace.Use use(Found found) {
        Event.Write write = found.settled.write();
        Run run = found.run;
        Client client = write.client();
        return new Trace.Use(
                write.ns(),
                write.command(),
                run.origin(),
                run.outcome(),
                run.code() != 0 ? run.code() : write.code(),
                run.duplicateId(),
                write.session() != null && write.session().transaction(),
                client.app(),
                client.driver(),
                client.address(),
                found.settled.proxy(),
                Micros.instant(write.time()),
                Micros.instant(found.settled.visible()),
                found.overtakers);
    }

    /** Of a range, it is not known whether this very id was among the missed. */
    private static Trace.Passed passed(Miss miss) {
        return new Trace.Passed(
                miss.readNs(),
                miss.reader().app(),
                miss.reader().address(),
                miss.bound(),
                Micros.instant(miss.polled()),
                miss.certain() && miss.run().first() != null);
    }
}
