package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this proxy's ports and the fleet's table the same. Only the start and this class's thread wait for the store. */
public final class PortAgreement implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PortAgreement.class);
    private static final int INTERVAL_SECONDS = 3;

    /** A write fails only because another proxy's went through, which most often says the same. */
    private static final int ATTEMPTS = 5;

    private final PortStore store;
    private final Topology topology;
    private final Discovery discovery;
    private final Semaphore changes = new Semaphore(0);
    private final Thread thread = new DefaultThreadFactory("oidproxy-fleet-ports", true).newThread(this::run);
    private @Nullable Set<Address> serversSeen;
    private boolean failing;
    private volatile boolean closed;

    public PortAgreement(PortStore store, Topology topology, Discovery discovery) {
        this.store = store;
        this.topology = topology;
        this.discovery = discovery;
    }

    /** Starts the discovery too. If the store answers, the ports are the fleet's when this returns. */
    public void start(Upstream upstream) throws IOException {
        PortTable table = PortTable.EMPTY;
        try {
            table = store.read();
            serversSeen = table.servers();
        } catch (IOException e) {
            failed(e);
        }
        topology.join(upstream, table, changes::release);
        discovery.start();
        if (!failing) {
            reconcile(false);
        }
        thread.start();
    }

    private void run() {
        try {
            while (!closed) {
                if (changes.tryAcquire(INTERVAL_SECONDS, TimeUnit.SECONDS)) {
                    changes.drainPermits();
                }
                reconcile(true);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void reconcile(boolean mayBeBehind) {
        try {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                PortTable table = store.read();
                if (mayBeBehind && !table.servers().equals(serversSeen)) {
                    // A proxy without clients hears of no change, and would put back a server that has left.
                    discovery.refresh();
                    serversSeen = table.servers();
                }
                Claims claims = topology.claims();
                PortTable next = table.with(claims);
                if (next.equals(table) || store.write(next)) {
                    agreed(next, claims);
                    return;
                }
            }
        } catch (IOException | RuntimeException e) {
            failed(e);
        }
    }

    private void agreed(PortTable table, Claims claims) {
        if (closed) {
            return;
        }
        topology.agree(table, claims);
        // Names that others added during the start have yet to be looked for.
        if (table.servers().stream().allMatch(topology::knows)) {
            serversSeen = table.servers();
        }
        if (failing) {
            LOG.info("the fleet's table of ports is followed again");
        }
        failing = false;
    }

    private void failed(Exception cause) {
        if (!failing && !closed) {
            LOG.warn(
                    "cannot agree on ports with the fleet, so this proxy chooses alone until it can: {}",
                    Failures.describe(cause));
        }
        failing = true;
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }
}
