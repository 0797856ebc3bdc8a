package dev.oidproxy.sources.internal;

import com.mongodb.ServerAddress;
import com.mongodb.connection.ClusterDescription;
import com.mongodb.connection.ServerDescription;
import com.mongodb.selector.ServerSelector;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stays with one server for as long as the read preference allows it. By itself the driver picks anew for each command,
 * but members' histories begin and end at different times, so what one says of its own does not hold for the next.
 */
final class SameServer implements ServerSelector {
    private @Nullable ServerAddress chosen;

    @Override
    public synchronized List<ServerDescription> select(ClusterDescription allowed) {
        List<ServerDescription> best = allowed.getServerDescriptions().stream()
                .min(Comparator.<ServerDescription, Boolean>comparing(
                                server -> !server.getAddress().equals(chosen))
                        .thenComparingLong(ServerDescription::getRoundTripTimeNanos))
                .stream()
                .toList();
        best.forEach(server -> chosen = server.getAddress());
        return best;
    }
}
