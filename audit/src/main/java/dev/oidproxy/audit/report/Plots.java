package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Miss;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.audit.report.Point.Stretch;
import dev.oidproxy.objectid.Oid;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Collects what the page shows beyond the summary: the points of its charts, and who used which namespace. For one
 * thread, which must also be the one that writes the page.
 */
final class Plots implements Observer {
    /** The applications that any namespace may list. More come out of a stock for all, as names may hold a host's. */
    private static final int APPS = 8;

    private static final int MOST_APPS = 256;

    /** Namespaces that get a chart for a loss or a faulty generator, though the quota gave them none. */
    private static final int FAULTY = 24;

    private static final class Namespace {
        final String name;
        final Set<String> apps = new HashSet<>();
        long ids;

        @Nullable
        OrderSamples samples;

        Namespace(String name) {
            this.name = name;
        }
    }

    private final SplittableRandom random = new SplittableRandom(1);
    private final Map<String, Namespace> namespaces = new HashMap<>();
    private final Map<String, OrderSamples.Plot> orders = new HashMap<>();
    private final Quota quota = new Quota(16, 2);
    private final OrderSamples.Seats seats = new OrderSamples.Seats();
    private final Limits limits;
    private final GeneratorSamples generators;
    private int faulty;
    private int spareApps;

    Plots() {
        this(Limits.REPORT);
    }

    /** @param limits those of the analysis that it observes */
    Plots(Limits limits) {
        this.limits = limits;
        this.spareApps = 8 * limits.namespaces();
        this.generators = new GeneratorSamples(limits, random);
    }

    @Override
    public void arrived(String ns, String generator, Oid first, int count, long time, boolean late) {
        Namespace namespace = namespace(ns);
        if (namespace == null) {
            return;
        }
        Stretch run = new Stretch(namespace.ids, time, first, count, generator, namespace.name, late);
        if (namespace.samples == null && quota.grants(namespace.ids + count)) {
            begin(namespace);
        }
        namespace.ids += count;
        if (namespace.samples != null) {
            namespace.samples.add(run);
        }
        generators.add(run);
    }

    /** A clock that was never set makes such ids, and belongs on the clock chart. */
    @Override
    public void setAside(String ns, String generator, Oid first, int count, long time) {
        Namespace namespace = namespace(ns);
        if (namespace != null) {
            generators.add(new Stretch(Point.NO_PLACE, time, first, count, generator, namespace.name, false));
        }
    }

    @Override
    public void wrapped(String generator, Oid after, long time, boolean inverted) {
        generators.wrapped(generator, after, time);
    }

    @Override
    public void suspected(String generator) {
        generators.suspected(generator);
        generators.namespacesOf(generator).forEach(ns -> atFault(namespaces.get(ns)));
    }

    @Override
    public void written(Settled settled) {
        usedBy(settled.write().ns(), settled.write().client());
    }

    @Override
    public void happened(Entry entry) {
        if (entry.event() instanceof Event.Poll poll) {
            Namespace namespace = usedBy(poll.ns(), poll.client());
            if (namespace != null && namespace.samples == null && quota.grants(namespace.ids)) {
                begin(namespace);
            }
            if (namespace != null && namespace.samples != null) {
                namespace.samples.polled(poll);
            }
        }
    }

    @Override
    public void missed(Miss miss) {
        Namespace namespace = usedBy(miss.write().write().ns(), miss.reader());
        atFault(namespace);
        if (namespace != null && namespace.samples != null) {
            namespace.samples.missed(miss);
        }
    }

    /** Draws up the order charts, with what the analysis now knows of each miss. It may go on observing afterwards. */
    void finish(Analysis analysis) {
        namespaces.forEach((name, namespace) -> {
            if (namespace.samples != null) {
                orders.put(name, namespace.samples.plot(analysis));
            }
        });
    }

    OrderSamples.@Nullable Plot order(String ns) {
        return orders.get(ns);
    }

    GeneratorSamples generators() {
        return generators;
    }

    /** The applications that wrote to it or polled it. */
    List<String> appsOf(String ns) {
        Namespace namespace = namespaces.get(ns);
        return namespace == null ? List.of() : namespace.apps.stream().sorted().toList();
    }

    private void atFault(@Nullable Namespace namespace) {
        if (namespace != null && namespace.samples == null && faulty < FAULTY) {
            faulty++;
            begin(namespace);
        }
    }

    private void begin(Namespace namespace) {
        namespace.samples = new OrderSamples(namespace.ids, seats, random);
    }

    private @Nullable Namespace usedBy(String ns, Client client) {
        Namespace namespace = namespace(ns);
        if (namespace != null && client.app() != null && namespace.apps.size() < (spareApps > 0 ? MOST_APPS : APPS)) {
            boolean added = namespace.apps.add(client.app());
            spareApps -= added && namespace.apps.size() > APPS ? 1 : 0;
        }
        return namespace;
    }

    private @Nullable Namespace namespace(String ns) {
        Namespace known = namespaces.get(ns);
        return known != null || namespaces.size() >= 2 * limits.namespaces()
                ? known
                : namespaces.computeIfAbsent(ns, Namespace::new);
    }
}
