package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/** What a log knows of the generators in it. */
final class Makers {
    private static final int MOST = 100_000;

    static final class Maker {
        final Origin origin;
        final @Nullable String app;

        /** Its clock minus the proxy's, in seconds, as its freshest id shows it. */
        private long ahead;

        /** Whether an id has shown its clock to be right. One second behind is: a second may end on the way. */
        private boolean right;

        private Maker(Origin origin, @Nullable String app, long ahead) {
            this.origin = origin;
            this.app = app;
            this.ahead = ahead;
            saw(ahead);
        }

        private void saw(long offset) {
            ahead = Math.max(ahead, offset);
            right |= offset == 0 || offset == -1;
        }

        /** The proxy's second when it made an id. */
        long trueSecond(long second) {
            return right ? second : second - ahead;
        }
    }

    private final RecentMap<Long, Maker> clients = new RecentMap<>(MOST);

    /** Apart, so that no flood of clients makes it forget them. */
    private final RecentMap<Long, Maker> others = new RecentMap<>(MOST);

    void addProxy(long generator) {
        others.put(generator, new Maker(Origin.PROXY, null, 0));
    }

    void addServer(long generator, long aheadMicros) {
        others.put(generator, new Maker(Origin.SERVER, null, Math.round(aheadMicros / 1e6)));
    }

    void add(Event.Write write, Origin origin, Oid id) {
        long ahead = id.seconds() - Period.second(write.time());
        if (origin == Origin.CLIENT) {
            Maker maker = clients.get(id.generator());
            if (maker == null) {
                clients.put(id.generator(), new Maker(origin, write.client().app(), ahead));
            } else {
                maker.saw(ahead);
            }
        } else if (others.get(id.generator()) == null) {
            others.put(id.generator(), new Maker(origin, null, 0));
        }
    }

    /** A client may send on an id that a server or a proxy once made. */
    @Nullable
    Maker of(long generator) {
        Maker other = others.get(generator);
        return other != null ? other : clients.get(generator);
    }

    boolean isServer(long generator) {
        Maker maker = others.get(generator);
        return maker != null && maker.origin == Origin.SERVER;
    }
}
