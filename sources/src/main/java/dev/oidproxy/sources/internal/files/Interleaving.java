package dev.oidproxy.sources.internal.files;

import dev.oidproxy.audit.internal.lists.StoredId;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.live.Backlog;
import dev.oidproxy.sources.internal.live.Ids;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Merges the collections of a dump by time, each in its own order. One after the other, they would show each generator
 * that they share as going back in time.
 */
final class Interleaving implements AutoCloseable {
    private final Backlog backlog = new Backlog();
    private final Map<String, Long> secondReached = new HashMap<>();
    private final long now;

    Interleaving(Instant now) {
        this.now = now.getEpochSecond();
    }

    void add(String ns, StoredId id) {
        Oid digits = id.digits();
        // An id from the future would drag the rest of its collection behind all the others.
        long second = digits == null || digits.seconds() > now ? 0 : digits.seconds();
        backlog.add(secondReached.merge(ns, second, Math::max), new Ids(ns, id.type(), digits, 1));
    }

    void giveTo(StoredIds taker) {
        backlog.giveTo(ids -> {
            Oid first = ids.first();
            for (int i = 0; i < ids.count(); i++) {
                if (first == null) {
                    taker.other(ids.ns(), ids.type());
                } else {
                    taker.objectId(ids.ns(), first.plus(i));
                }
            }
        });
    }

    @Override
    public void close() {
        backlog.close();
    }
}
