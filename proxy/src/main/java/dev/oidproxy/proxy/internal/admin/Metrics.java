package dev.oidproxy.proxy.internal.admin;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.proxy.internal.diagnostics.Descriptors;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FencedReaders;
import dev.oidproxy.proxy.internal.fence.FleetMember;
import dev.oidproxy.proxy.internal.fleet.Fleet;
import dev.oidproxy.proxy.internal.net.Budget;
import dev.oidproxy.proxy.internal.net.Budgets;
import dev.oidproxy.proxy.internal.net.Connections;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.topology.Topology;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The Prometheus metrics. Label values come from enums, never from clients, so their number is fixed. */
public final class Metrics {
    private static final long[] LATENCY_BUCKETS_MICROS = {
        250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 50_000, 100_000, 250_000, 1_000_000, 10_000_000
    };

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    public void watch(Connections connections, Topology topology, Budgets budgets) {
        gauge("connections.open", "Open client connections", connections::open);
        counter("connections.accepted", "Client connections accepted", connections::accepted);
        counter("connections.refused", "Clients turned away for want of room", connections::refused);
        gauge(
                "members",
                "Servers that have a listener",
                () -> topology.members().size());
        pool("small", budgets.small());
        pool("large", budgets.large());
        pool("replies", budgets.replies());
    }

    public void watch(Descriptors descriptors) {
        counter(
                "connections.out.of.descriptors",
                "Clients kept out by the limit on open files",
                descriptors::shortages);
    }

    public void watch(Tls tls, LongSupplier reloadFailures) {
        counter("reload.failures", "Reloads that were refused", reloadFailures);
        expiry("clients", tls::expiryForClients);
        expiry("servers", tls::expiryForServers);
    }

    private void expiry(String side, Supplier<Optional<Instant>> expiry) {
        if (expiry.get().isPresent()) {
            Supplier<Number> seconds = () -> expiry.get().orElseThrow().getEpochSecond();
            gauge(
                    "tls.certificate.expiry.timestamp.seconds",
                    "When the proxy's certificate expires",
                    seconds,
                    "side",
                    side);
        }
    }

    String scrape() {
        return registry.scrape();
    }

    public void watch(Fence fence, FencedReaders reads) {
        gauge("fence.delay.seconds", "How far the most delayed fence is behind", fence::delaySeconds);
        counter("fence.late.documents", "Documents that came behind a fence", fence::lateDocuments);
        String help = "Reads that the fence covers, by result";
        counter("fence.reads", help, reads::atOnce, "result", "at_once", "reason", "none");
        counter("fence.reads", help, reads::waited, "result", "waited", "reason", "none");
        for (Event.Unfenced.Cause cause : Event.Unfenced.Cause.values()) {
            String result = cause.gaveUp() ? "gave_up" : "unfenced";
            counter("fence.reads", help, () -> reads.unprotected(cause), "result", result, "reason", Text.label(cause));
        }
    }

    public void watch(Fleet fleet) {
        gauge(
                "fleet.healthy",
                "1 while the fleet's store can be used",
                () -> fleet.trouble().isEmpty() ? 1 : 0);
        gauge("fleet.lease", "1 while this proxy has its lease", () -> fleet.hasLease() ? 1 : 0);
        counter("fleet.lease.lapses", "Periods without a lease", fleet::lapses);
        counter("fleet.store.failures", "Exchanges with the store that failed", fleet::failures);
        gauge("fleet.differing.members", "Live members with other fence settings", fleet::differing);
        for (FleetMember.State state : FleetMember.State.values()) {
            gauge("fleet.members", "Runs in the store", () -> fleet.members(state), "health", Text.label(state));
        }
    }

    private void pool(String name, Budget budget) {
        gauge("buffered.bytes", "Bytes reserved for messages", budget::used, "pool", name);
        gauge("buffer.waiting", "Messages waiting for memory", budget::waiting, "pool", name);
    }

    public void watch(WriteCounts counts) {
        for (Origin origin : Origin.values()) {
            for (Outcome outcome : Outcome.values()) {
                LongSupplier count = () -> counts.documents(origin, outcome);
                String help = "Documents in write attempts";
                counter("documents", help, count, "origin", Text.label(origin), "outcome", Text.label(outcome));
            }
        }
        counter("unread.messages", "Requests forwarded without being understood", counts::unread);
        Timer latency = Timer.builder("oidproxy.write.duration")
                .description("From a write's arrival to its reply")
                .serviceLevelObjectives(LongStream.of(LATENCY_BUCKETS_MICROS)
                        .mapToObj(micros -> Duration.ofNanos(micros * 1000))
                        .toArray(Duration[]::new))
                .register(registry);
        counts.onLatency(micros -> latency.record(micros, TimeUnit.MICROSECONDS));
    }

    public void watch(AuditLog log, LiveAnalysis analysis) {
        gauge("audit.healthy", "1 while the audit log can be written", () -> log.healthy() ? 1 : 0);
        counter("audit.lost.records", "Records that could not be written", log::lostRecords);
        counter("analysis.dropped.events", "Events that the live analysis skipped", analysis::dropped);
        for (Finding.Kind kind : Finding.Kind.values()) {
            counter("findings", "Occurrences of findings", () -> analysis.findings(kind), "kind", Text.label(kind));
        }
    }

    private void gauge(String name, String help, Supplier<Number> value, String... labels) {
        Gauge.builder("oidproxy." + name, value).description(help).tags(labels).register(registry);
    }

    private void counter(String name, String help, LongSupplier value, String... labels) {
        // Micrometer holds the object weakly, so the function must be what keeps the supplier.
        FunctionCounter.builder("oidproxy." + name, this, metrics -> (double) value.getAsLong())
                .description(help)
                .tags(labels)
                .register(registry);
    }
}
