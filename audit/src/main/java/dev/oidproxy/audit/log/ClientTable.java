package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Client;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The clients that a file has introduced. A connection displaces the one whose number is equal modulo {@link #SLOTS},
 * which the writer then introduces again. Writer and reader forget alike, so both are bounded and neither is ever wrong.
 */
final class ClientTable {
    static final int SLOTS = 16_384;

    private final @Nullable Client[] slots = new Client[SLOTS];

    void put(Client client) {
        slots[Math.floorMod(client.connection(), SLOTS)] = client;
    }

    @Nullable
    Client get(long connection) {
        Client client = slots[Math.floorMod(connection, SLOTS)];
        return client != null && client.connection() == connection ? client : null;
    }

    /** A lost client record is reported as missing, and costs the requests after it only their names. */
    Client getOrUnknown(long connection) {
        Client client = get(connection);
        return client != null ? client : new Client(connection, "unknown:0", null, null, null);
    }

    void clear() {
        Arrays.fill(slots, null);
    }
}
