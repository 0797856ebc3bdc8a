package dev.oidproxy.sources.internal.live;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.Spool;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Any number of ids that may yet be withdrawn, in the order in which they came. What memory cannot hold goes to disk. */
final class Backlog implements AutoCloseable {
    private record Item(long place, Ids ids) {}

    private static final class Codec implements Spool.Codec<Item> {
        private static final IdType[] TYPES = IdType.values();

        @Override
        @SuppressWarnings("EnumOrdinal") // The file does not outlive the process.
        public void write(Item item, DataOutput out) throws IOException {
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
            long place = in.readLong();
            String ns = in.readUTF();
            IdType type = TYPES[in.readByte()];
            Oid first = type == IdType.OBJECT_ID ? new Oid(Integer.toUnsignedLong(in.readInt()), in.readLong()) : null;
            return new Item(place, new Ids(ns, type, first, in.readInt()));
        }
    }

    private final Spool<Item> items = new Spool<>(Comparator.comparingLong(Item::place), new Codec());
    private @Nullable Ids last;
    private long places;

    void add(Ids ids) {
        Ids joined = last == null ? null : last.join(ids);
        if (joined == null && last != null) {
            items.add(new Item(places++, last));
        }
        last = joined == null ? ids : joined;
    }

    boolean isEmpty() {
        return last == null;
    }

    /** Can be done once. */
    void giveTo(Consumer<Ids> taker) {
        for (Item item = items.poll(); item != null; item = items.poll()) {
            taker.accept(item.ids());
        }
        if (last != null) {
            taker.accept(last);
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
