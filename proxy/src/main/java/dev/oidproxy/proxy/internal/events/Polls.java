package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event.Poll;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.objectid.Oid;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows readers that page by {@code _id}, and logs each time that one has moved. */
public final class Polls {
    /** The reader that has been quiet longest is forgotten, and its next read is logged as a first one. */
    private static final int MAX_READERS = 10_000;

    /** The bound of a read that has no lower end. */
    private static final Oid START = Oid.firstOf(0);

    /** Not the connection: a pool spreads one reader's reads over many. */
    private record Key(@Nullable String app, String host, String namespace) {}

    private final EventStream events;
    private final RecentMap<Key, Progress> readers = new RecentMap<>(MAX_READERS);

    /** A stream over a database is kept under its name and a dot; one over all is that of {@code admin}. */
    private final RecentMap<Key, Boolean> changeStreams = new RecentMap<>(MAX_READERS);

    private volatile boolean any;

    public Polls(EventStream events) {
        this.events = events;
    }

    /**
     * Called as a read goes to the server, after any hold. Returns null if the read is not followed.
     *
     * @param cutAt the bound at which the fence cut it
     */
    public @Nullable Progress sent(
            Client client, IdRead read, @Nullable Oid cutAt, boolean secondary, long serverOffsetMicros) {
        IdInterval range = read.range();
        boolean upward = read.order() == IdRead.Order.ASCENDING || read.order() == IdRead.Order.UNSORTED;
        // The top id, or a page on the way down, takes no reader past anything.
        if (range.lower() == null && !upward && read.limit() > 0 && (read.limit() == 1 || range.upper() != null)) {
            return null;
        }
        Poll.Query query = new Poll.Query(
                range.upper(),
                range.upperInclusive(),
                upward ? read.skip() : 0,
                read.limit(),
                read.filtered() || (!upward && read.skip() > 0),
                cutAt,
                sees(read, secondary),
                read.snapshotSecond() == 0 ? 0 : read.snapshotSecond() * Micros.SECOND - serverOffsetMicros,
                isWatching(client, read.namespace()));
        boolean glance = read.limit() > 0 && (!upward || (read.limit() == 1 && read.skip() == 0));
        return sent(client, read.namespace(), range, query, glance);
    }

    /** @param glance whether, without a lower end, it is a look at the newest or the first rather than a new start */
    private synchronized @Nullable Progress sent(
            Client client, String namespace, IdInterval range, Poll.Query query, boolean glance) {
        any = true;
        Progress reader =
                readers.getOrAdd(new Key(client.app(), client.host(), namespace), Progress::new, forgotten -> {});
        if (range.lower() == null && reader.bound != null && glance) {
            return null;
        }
        long now = events.now();
        if (range.lower() != null || reader.bound != null || query.upper() != null || query.skip() > 0) {
            Oid bound = Objects.requireNonNullElse(range.lower(), START);
            if (reader.movesTo(bound, query)) {
                long answered = reader.inFlight > 0 ? now : reader.answered;
                Poll.Previous previous = reader.reads == 0
                        ? null
                        : new Poll.Previous(reader.asked, answered, reader.reads, reader.query);
                boolean inclusive = range.lower() == null || range.lowerInclusive();
                boolean filtered = isNarrowed(query) || (previous != null && isNarrowed(previous.query()));
                events.publishNow(
                        timing -> new Poll(timing, client, namespace, bound, inclusive, filtered, previous, query));
                reader.reads = 0;
            }
            reader.bound = bound;
        }
        reader.query = query;
        reader.asked = now;
        reader.reads++;
        reader.inFlight++;
        return reader;
    }

    /** Takes a read that does not go by {@code _id}, which matters if it opens a change stream. */
    public void sentOther(Client client, Document command) {
        if (command.first().is("aggregate")
                && command.get("pipeline").document().first().document().first().is("$changeStream")) {
            synchronized (this) {
                changeStreams.put(new Key(client.app(), client.host(), Commands.namespace(command)), true);
            }
        }
    }

    private synchronized boolean isWatching(Client client, String namespace) {
        return Stream.of(namespace, namespace.substring(0, namespace.indexOf('.') + 1), "admin.")
                .anyMatch(scope -> changeStreams.get(new Key(client.app(), client.host(), scope)) != null);
    }

    private static boolean isNarrowed(Poll.Query query) {
        return query.filtered() || query.skip() > 0 || query.upper() != null;
    }

    private static Poll.Sees sees(IdRead read, boolean secondary) {
        if (read.tailable() || secondary) {
            return read.tailable() ? Poll.Sees.TAIL : Poll.Sees.SECONDARY;
        }
        return switch (read.isolation()) {
            case LOCAL -> Poll.Sees.LATEST;
            case MAJORITY -> Poll.Sees.MAJORITY;
            case SNAPSHOT -> Poll.Sees.SNAPSHOT;
            case TRANSACTION -> Poll.Sees.TRANSACTION;
        };
    }

    /** A page is not answered until its last {@code getMore} is. Counting an unrelated one only adds caution. */
    public @Nullable Progress more(Client client, Document getMore) {
        if (!any) {
            return null;
        }
        Key key = new Key(client.app(), client.host(), Commands.namespace(getMore, getMore.get("collection")));
        synchronized (this) {
            Progress reader = readers.get(key);
            if (reader == null) {
                return null;
            }
            reader.inFlight++;
            return reader;
        }
    }

    /** It is told of each reply to the read or {@code getMore} that returned it. */
    public final class Progress {
        private @Nullable Oid bound;
        private Poll.Query query = Poll.Query.UNKNOWN;
        private long asked;
        private long answered;
        private int reads;
        private int inFlight;

        private boolean movesTo(Oid next, Poll.Query nextQuery) {
            return !next.equals(bound)
                    || !Objects.equals(nextQuery.upper(), query.upper())
                    || nextQuery.skip() != query.skip();
        }

        /** A reply passes, or none will. */
        public void answered() {
            synchronized (Polls.this) {
                inFlight--;
                answered = events.now();
            }
        }

        /** The server will stream another reply. */
        public void expectsMore() {
            synchronized (Polls.this) {
                inFlight++;
            }
        }
    }
}
