package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Miss;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Drops;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Watches an analysis for all that concerns one id. */
final class Tracer {
    private static final int USES = 100;
    private static final int CANDIDATES = 5;
    private static final int NAMESPACES = 10_000;

    /** An {@link IdFocus} covers a write's wait for ten minutes. */
    private static final long LONG_WAIT = 540 * Micros.SECOND;

    /** The higher ids of a namespace so far, and the first of them. */
    private static final class Higher {
        final Arrival first;
        long count;

        Higher(Arrival first, long count) {
            this.first = first;
            this.count = count;
        }

        Trace.Overtakers overtakers() {
            Client client = Objects.requireNonNull(first.client());
            return new Trace.Overtakers(
                    count, first.first(), client.app(), client.address(), Micros.instant(first.time()));
        }
    }

    private static final class Found {
        final Settled settled;
        final Run run;

        @Nullable
        Higher overtakers;

        Found(Settled settled, Run run, @Nullable Higher soFar) {
            this.settled = settled;
            this.run = run;
            this.overtakers = soFar == null ? null : new Higher(soFar.first, soFar.count);
        }
    }

    private final Oid id;
    private final List<Found> uses = new ArrayList<>();
    private final List<Found> candidates = new ArrayList<>();
    private final List<Trace.Stored> stored = new ArrayList<>();
    private final List<Miss> misses = new ArrayList<>();
    private final Map<String, Higher> higher = new HashMap<>();
    private Event.@Nullable Server server;
    private Event.@Nullable Start proxy;
    private boolean storedByServer;
    private long tries;

    Tracer(Oid id) {
        this.id = id;
    }

    void attempted(Event.Write write) {
        for (Run run : write.runs()) {
            tries += IdFocus.holds(run, id) ? 1 : 0;
        }
    }

    void happened(Entry entry) {
        if (entry.event() instanceof Event.Server hello && Objects.equals(hello.generator(), id.generator())) {
            server = hello;
        } else if (entry.event() instanceof Event.Start start && start.generator() == id.generator()) {
            proxy = start;
        } else if (entry.event() instanceof Event.Drop drop) {
            Higher moved = higher.get(drop.ns());
            Drops.covered(drop, higher).forEach(higher::remove);
            if (moved != null && drop.renamedTo() != null) {
                higher.put(drop.renamedTo(), moved);
            }
        }
    }

    void written(Settled settled) {
        Event.Write write = settled.write();
        for (Run run : write.runs()) {
            Oid first = run.first();
            if (IdFocus.holds(run, id)) {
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

    void stored(Arrival ids) {
        if (IdFocus.holds(Run.of(ids.first(), ids.count(), ids.origin(), Outcome.STORED), id)) {
            storedByServer |= ids.origin() == Origin.SERVER;
            if (stored.size() < USES) {
                Higher before = higher.get(ids.ns());
                stored.add(new Trace.Stored(
                        ids.ns(),
                        ids.timed() ? Micros.instant(ids.time()) : null,
                        ids.transaction(),
                        before == null ? 0 : before.count,
                        before == null ? null : before.first.first()));
            }
        } else if (id.isBelow(ids.first())) {
            countHigher(ids);
        }
    }

    void missed(Miss miss) {
        if (misses.size() < USES && !id.isBelow(miss.low()) && !miss.high().isBelow(id)) {
            misses.add(miss);
        }
    }

    Trace conclude(Analysis analysis, Summary summary, Trace.Searched searched) {
        String name = Oid.generatorHex(id.generator());
        Summary.GeneratorRow row = row(summary);
        Origin origin = origin(row);
        boolean unseenServerId = isUnseenServerId(origin);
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
                        .toList(),
                stored,
                searched,
                null);
    }

    /** Beyond some number of subjects, the findings of a kind no longer name theirs. */
    static boolean mayBeOfAnyGenerator(Finding finding) {
        return finding.subject().equals("others") && !finding.kind().concernsTheLog();
    }

    /** Whether its story could depend on writes that an {@link IdFocus} leaves out. */
    boolean needsWholeLog(Summary summary, Predicate<Miss> isOfPoller) {
        return isUnseenServerId(origin(row(summary)))
                || uses.stream()
                        .anyMatch(use ->
                                use.settled.visible() - use.settled.write().time() > LONG_WAIT)
                || !misses.stream().filter(miss -> miss.run().first() != null).allMatch(isOfPoller);
    }

    private boolean isUnseenServerId(@Nullable Origin origin) {
        return uses.isEmpty() && origin == Origin.SERVER;
    }

    private Summary.@Nullable GeneratorRow row(Summary summary) {
        String name = Oid.generatorHex(id.generator());
        return summary.generators().stream()
                .filter(generator -> generator.generator().equals(name))
                .findAny()
                .orElse(null);
    }

    private boolean isOfThatTime(Event.Write write) {
        long offset = server == null ? 0 : server.clockOffset();
        return TimeUnit.MICROSECONDS.toSeconds(write.time() + offset) <= id.seconds()
                && TimeUnit.MICROSECONDS.toSeconds(write.timing().replied() + offset) >= id.seconds();
    }

    private void overtaking(Settled settled, Run run, Oid first) {
        Event.Write write = settled.write();
        Arrival ids =
                new Arrival(write.ns(), first, run.count(), run.origin(), true, write.time(), true, write.client());
        countHigher(ids);
        for (Found use : uses) {
            if (settled.visible() < use.settled.visible()
                    && use.settled.write().ns().equals(write.ns())) {
                use.overtakers = use.overtakers == null ? new Higher(ids, 0) : use.overtakers;
                use.overtakers.count += ids.count();
            }
        }
    }

    private void countHigher(Arrival ids) {
        Higher soFar = higher.get(ids.ns());
        if (soFar != null) {
            soFar.count += ids.count();
        } else if (higher.size() < NAMESPACES) {
            higher.put(ids.ns(), new Higher(ids, ids.count()));
        }
    }

    private @Nullable Origin origin(Summary.@Nullable GeneratorRow row) {
        if (proxy != null) {
            return Origin.PROXY;
        }
        if (server != null || storedByServer || (row != null && row.origin() == Origin.SERVER)) {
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
            String named = server == null
                    ? (stored.isEmpty() ? "that upserts have revealed" : "of a server")
                    : "that " + server.address() + " gave in hello";
            return logged == Origin.SERVER
                    ? "The server: its reply named this id, which the request did not contain."
                    : "The server: it carries the generator bytes " + named + "." + copy;
        }
        if (origin != null) {
            return "The client: the id was in the request, so the driver or the application made it.";
        }
        if (!stored.isEmpty()) {
            return "Unknown: a database does not record that, and no server is known to have these generator bytes.";
        }
        if (row == null) {
            return "Unknown: no id, server or proxy that was seen has these generator bytes.";
        }
        if (row.addresses().isEmpty()) {
            return "Unknown, but these generator bytes are in " + Words.count(row.count(), "other id") + ".";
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
                found.overtakers == null ? null : found.overtakers.overtakers());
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
