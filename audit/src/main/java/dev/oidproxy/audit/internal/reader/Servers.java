package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.objectid.Oid;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** What the servers said of their clocks and generators, and so where the ids that they make must lie. */
public final class Servers {
    private static final int MOST = 64;

    // A clock is read before its reply travels, so a measured offset errs low: the margin above is the wider.
    private static final long MARGIN_BELOW = 20_000;
    private static final long MARGIN_ABOVE = 250_000;

    private final RecentMap<String, Event.Server> byAddress = new RecentMap<>(MOST);
    private long leastOffset;
    private long greatestOffset;
    private long routers;
    private @Nullable Long onlyGenerator;

    public void add(Event.Server server) {
        byAddress.put(server.address(), server);
        Collection<Event.Server> all = byAddress.values();
        leastOffset = all.stream().mapToLong(Event.Server::clockOffset).min().orElseThrow();
        greatestOffset = all.stream().mapToLong(Event.Server::clockOffset).max().orElseThrow();
        routers = all.stream().filter(Event.Server::mongos).count();
        onlyGenerator = all.size() == 1 ? server.generator() : null;
    }

    /** A replica set has one primary, but every router makes ids. */
    public boolean severalMakeIds() {
        return routers > 1;
    }

    public Oid lowestAt(long time) {
        return Oid.of(second(time + leastOffset - MARGIN_BELOW), onlyGenerator == null ? 0 : onlyGenerator, 0);
    }

    public Oid highestAt(long time) {
        long generator = onlyGenerator == null ? Oid.MAX_GENERATOR : onlyGenerator;
        return Oid.of(second(time + greatestOffset + MARGIN_ABOVE), generator, Oid.MAX_COUNTER);
    }

    private static long second(long micros) {
        return Math.floorDiv(micros, Micros.SECOND) & Oid.MAX_SECONDS;
    }
}
