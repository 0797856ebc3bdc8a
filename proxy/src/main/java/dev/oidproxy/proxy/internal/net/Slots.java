package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.config.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Shares out {@code max-connections}, so that neither one server nor one address takes them all. Not thread-safe. */
public final class Slots {
    private final int most;
    private final int mostPerAddress;
    private final boolean boundByDescriptors;
    private final IntSupplier servers;
    private final Map<String, Integer> byAddress = new HashMap<>();
    private final Map<Destination, Integer> byServer = new HashMap<>();
    private int taken;

    /**
     * @param affordable how many connections the limit on open files leaves room for
     * @param servers how many there are now
     */
    public Slots(Settings.Limits limits, int affordable, IntSupplier servers) {
        this.most = Math.min(limits.maxConnections(), affordable);
        this.mostPerAddress = limits.maxPerAddress() == null ? most - most / 10 : limits.maxPerAddress();
        this.boundByDescriptors = affordable < limits.maxConnections();
        this.servers = servers;
    }

    /** Why there is no slot for this client; null if there is one. */
    @Nullable
    String obstacle(String address, Destination server) {
        if (isFull()) {
            return limit();
        }
        if (isOverItsShare(address)) {
            return address + " has " + mostPerAddress + " connections, which is max-connections-per-address"
                    + (boundByDescriptors ? "; " + limit() : "");
        }
        int own = byServer.getOrDefault(server, 0);
        if (isCrowdedWithout(0) && own >= most - most * 2 / 5 && servers.getAsInt() > 1) {
            return server + " has " + own + " connections, and the last fifth is kept for the other servers; "
                    + limit();
        }
        return null;
    }

    private String limit() {
        return boundByDescriptors
                ? "the limit on open files leaves room for " + most + " connections"
                : "max-connections is " + most;
    }

    boolean isFull() {
        return taken >= most;
    }

    /** Whether only the last fifth would be left, had so many connections gone. */
    boolean isCrowdedWithout(int connections) {
        return taken - connections >= most - most / 5;
    }

    boolean isOverItsShare(String address) {
        return byAddress.getOrDefault(address, 0) >= mostPerAddress;
    }

    boolean isBoundByDescriptors() {
        return boundByDescriptors;
    }

    void take(String address, Destination server) {
        count(address, server, 1);
    }

    void free(String address, Destination server) {
        count(address, server, -1);
    }

    private void count(String address, Destination server, int change) {
        taken += change;
        byAddress.merge(address, change, Slots::sumOrNone);
        byServer.merge(server, change, Slots::sumOrNone);
    }

    private static @Nullable Integer sumOrNone(int count, int change) {
        return count + change == 0 ? null : count + change;
    }
}
