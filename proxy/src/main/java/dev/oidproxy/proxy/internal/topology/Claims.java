package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.config.Address;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one proxy wants to see in its fleet's table.
 *
 * @param retired the names that it has seen leave since the table last heard from it
 * @param standIns who is behind each port whose own server has left
 * @param refilled those of these ports that it has given away since the table last heard from it
 * @param spare the ports, best first, for a server whose port here the table has given to another
 */
record Claims(
        List<Server> servers,
        Set<Address> retired,
        Map<Integer, Address> standIns,
        Set<Integer> refilled,
        List<Integer> spare) {
    /**
     * @param port the one that it has here
     * @param process null unless it has just answered, and is outside a replica set
     */
    record Server(
            Address name, int port, boolean fixed, @Nullable Long process) {}
}
