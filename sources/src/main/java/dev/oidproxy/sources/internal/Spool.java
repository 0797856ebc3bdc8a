package dev.oidproxy.sources.internal;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sorts more items than fit in memory: add them all, then take them in order. Each roomful but the last goes to one
 * temporary file, and costs a small buffer while they are merged. A failure of that file is an
 * {@link UncheckedIOException} with a sentence for the user.
 */
public final class Spool<T> implements Closeable {
    private static final int ROOM = 100_000;
    private static final int BUFFER = 8192;

    /** How an item is kept in the file. */
    public interface Codec<T> {
        void write(T item, DataOutput out) throws IOException;

        T read(DataInput in) throws IOException;
    }

    private record Head<T>(T item, IOSupplier<@Nullable T> rest) {}

    private final Comparator<T> order;
    private final Codec<T> codec;
    private final int room;
    private final List<T> held = new ArrayList<>();
    private final List<Long> starts = new ArrayList<>();
    private @Nullable FileChannel file;
    private @Nullable Queue<Head<T>> heads;

    public Spool(Comparator<T> order, Codec<T> codec) {
        this(order, codec, ROOM);
    }

    Spool(Comparator<T> order, Codec<T> codec, int room) {
        this.order = order;
        this.codec = codec;
        this.room = room;
    }

    public void add(T item) {
        if (heads != null) {
            throw new IllegalStateException("items are already being taken");
        }
        held.add(item);
        if (held.size() == room) {
            try {
                spill();
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    /** The least item that is left, or null at the end. */
    public @Nullable T peek() {
        Head<T> least = heads().peek();
        return least == null ? null : least.item();
    }

    /** As {@link #peek}, and removes it. */
    public @Nullable T poll() {
        Queue<Head<T>> all = heads();
        Head<T> least = all.poll();
        if (least == null) {
            return null;
        }
        advance(all, least.rest());
        return least.item();
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private void spill() throws IOException {
        if (file == null) {
            file = FileChannel.open(
                    Files.createTempFile("oidproxy-", ".ids"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        starts.add(file.position());
        held.sort(order);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16));
        for (T item : held) {
            codec.write(item, out);
        }
        out.flush();
        held.clear();
    }

    private Queue<Head<T>> heads() {
        if (heads == null) {
            heads = new PriorityQueue<>((one, other) -> order.compare(one.item(), other.item()));
            held.sort(order);
            Iterator<T> last = held.iterator();
            advance(heads, () -> last.hasNext() ? last.next() : null);
            for (int i = 0; file != null && i < starts.size(); i++) {
                advance(heads, new Roomful(file, starts.get(i))::next);
            }
        }
        return heads;
    }

    private void advance(Queue<Head<T>> all, IOSupplier<@Nullable T> items) {
        try {
            T next = items.get();
            if (next != null) {
                all.add(new Head<>(next, items));
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static UncheckedIOException failure(IOException e) {
        String reason = e instanceof FileSystemException ? "it cannot be created" : e.getMessage();
        return new UncheckedIOException(new IOException(
                "sorting so many ids needs a temporary file in " + System.getProperty("java.io.tmpdir") + ": " + reason
                        + "; name another place with OIDPROXY_JAVA_OPTS=-Djava.io.tmpdir=DIR",
                e));
    }

    /** Reads at a position of its own, so that all share one open file. */
    private final class Roomful extends InputStream {
        private final FileChannel channel;
        private final DataInput in = new DataInputStream(new BufferedInputStream(this, BUFFER));
        private long position;
        private int left = room;

        Roomful(FileChannel channel, long position) {
            this.channel = channel;
            this.position = position;
        }

        @Nullable
        T next() throws IOException {
            return left-- > 0 ? codec.read(in) : null;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int read = channel.read(ByteBuffer.wrap(bytes, offset, length), position);
            position += Math.max(0, read);
            return read;
        }
    }
}
