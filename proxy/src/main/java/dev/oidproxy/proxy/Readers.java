package dev.oidproxy.proxy;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event.Poll;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/** Follows readers that page by {@code _id}, and logs each time that one has moved. */
final class Readers {
    /** The reader that has been quiet longest is forgotten, and its next read is logged as a first one. */
    private static final int MAX_READERS = 10_000;

    /** Not the connection: a pool spreads one reader's reads over many. */
    private record Key(@Nullable String app, String host, String namespace) {}

    private final Journal journal;
    private final RecentMap<Key, Reader> readers = new RecentMap<>(MAX_READERS);
    private volatile boolean any;

    Readers(Journal journal) {
        this.journal = journal;
    }

    /**
     * Called as a read goes to the server, after any hold.
     *
     * @param cutAt the bound at which the fence cut it
     */
    synchronized Exchange sent(
            Client client, IdRead read, @Nullable Oid cutAt, boolean secondary, long serverOffsetMicros) {
        String namespace = read.namespace();
        boolean narrowed = read.filtered() || read.skip() > 0 || read.range().upper() != null;
        any = true;
        Reader reader = readers.getOrAdd(new Key(client.app(), client.host(), namespace), Reader::new, forgotten -> {});
        long now = journal.now();
        Oid bound = read.range().lower();
        if (bound != null && !bound.equals(reader.bound)) {
            long answered = reader.inFlight > 0 ? now : reader.answered;
            Poll.Previous previous = reader.reads == 0 ? null : new Poll.Previous(reader.asked, answered, reader.reads);
            boolean filtered = narrowed || reader.filtered;
            journal.recordNow((timing, index) ->
                    new Poll(timing, client, namespace, bound, read.range().lowerInclusive(), filtered, previous));
            reader.reads = 0;
        }
        reader.bound = bound;
        reader.filtered = narrowed;
        reader.asked = now;
        reader.reads++;
        reader.inFlight++;
        return reader;
    }

    /** A page is not answered until its last {@code getMore} is. Counting an unrelated one only adds caution. */
    Exchange more(Client client, Document getMore) {
        if (!any) {
            return Exchange.PLAIN;
        }
        Key key = new Key(client.app(), client.host(), Commands.namespace(getMore, getMore.get("collection")));
        synchronized (this) {
            Reader reader = readers.get(key);
            if (reader == null) {
                return Exchange.PLAIN;
            }
            reader.inFlight++;
            return reader;
        }
    }

    private final class Reader implements Exchange {
        private @Nullable Oid bound;
        private boolean filtered;
        private long asked;
        private long answered;
        private int reads;
        private int inFlight;

        @Override
        public void passed() {
            synchronized (Readers.this) {
                inFlight--;
                answered = journal.now();
            }
        }

        @Override
        public void lost() {
            passed();
        }

        @Override
        public Exchange following() {
            synchronized (Readers.this) {
                inFlight++;
                return this;
            }
        }
    }
}
