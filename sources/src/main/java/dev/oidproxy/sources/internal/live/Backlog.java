package dev.oidproxy.sources.internal.live;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.Spool;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Any number of ids that may yet be withdrawn. What memory cannot hold goes to disk. */
public final class Backlog implements AutoCloseable {
    private record Item(long rank, long place, Ids ids) {}

    private static final class Codec implements Spool.Codec<Item> {
        private static final IdType[] TYPES = IdType.values();

        @Override
        @SuppressWarnings("EnumOrdinal") // The file does not outlive the process.
        public void write(Item item, DataOutput out) throws IOException {
            out.writeLong(item.rank());
            out.writeLong(item.place());
            out.writeUTF(item.ids().ns());
            out.writeByte(item.ids().type().ordinal());
            Oid first = item.ids().first();
            if (first != null) {
                out.writeInt((int) first.seconds());
                out.writeLong(first.tail());
            }
            out.writeInt(item.ids().count());
        }

        @Override
        public Item read(DataInput in) throws IOException {
            long rank = in.readLong();
            long place = in.readLong();
            String ns = in.readUTF();
            IdType type = TYPES[in.readByte()];
            Oid first = type == IdType.OBJECT_ID ? new Oid(Integer.toUnsignedLong(in.readInt()), in.readLong()) : null;
            return new Item(rank, place, new Ids(ns, type, first, in.readInt()));
        }
    }

    private final Spool<Item> items =
            new Spool<>(Comparator.comparingLong(Item::rank).thenComparingLong(Item::place), new Codec());

    /** Each from its first place to the one after its last. */
    private final NavigableMap<Long, Long> withdrawn = new TreeMap<>();

    private @Nullable Item last;
    private long places;

    /** They come out by rank, and within one rank as they were added. */
    public void add(long rank, Ids ids) {
        Ids joined = last == null || last.rank() != rank ? null : last.ids().join(ids);
        last = joined == null ? new Item(rank, mark(), ids) : new Item(rank, places, joined);
    }

    /** The place of the next ids. */
    long mark() {
        if (last != null) {
            items.add(last);
            last = null;
            places++;
        }
        return places;
    }

    void withdrawSince(long mark) {
        withdrawn.put(mark, mark());
    }

    boolean isEmpty() {
        return mark() == 0;
    }

    /** Can be done once. */
    public void giveTo(Consumer<Ids> taker) {
        mark();
        for (Item item = items.poll(); item != null; item = items.poll()) {
            Map.Entry<Long, Long> before = withdrawn.floorEntry(item.place());
            if (before == null || before.getValue() <= item.place()) {
                taker.accept(item.ids());
            }
        }
    }

    @Override
    public void close() {
        try {
            items.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
