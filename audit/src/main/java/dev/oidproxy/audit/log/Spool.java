package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/**
 * A ring of records in shared memory, where they outlive the process at the price of no system call. A link in the
 * log's directory leads to it, and {@link Spooled} reads it. One thread at a time puts, and one releases.
 *
 * <p>It must lie in a memory file system. A store into a page of a disk's file can block, and the JVM then stops all
 * its threads at the next collection.
 */
final class Spool {
    /** "oidspl01". Any change to the header or to {@link SpoolEntry} needs another, and must still read this one. */
    static final long MAGIC = 0x3130_6c70_7364_696fL;

    // The header's words, after the magic. The first two count bytes since the ring was made.
    static final int HEAD = 8;
    static final int TAIL = 16;
    static final int LINES = 24;
    static final int FILE = 32;
    static final int HOME = 40;
    static final int HEADER = 64;

    private static final VarHandle WORDS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Some 3,000 single inserts. */
    private static final int ROOM = 512 * 1024;

    /** Where the log ended at some moment. What is put later is, if written at all, beyond it. */
    record Place(int file, long lines) {}

    private final Path link;
    private final Path path;
    private final ByteBuffer memory;
    private final byte[] bytes = new byte[SpoolEntry.MAX_BYTES];
    private final ByteBuffer entry = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);

    private Spool(Path link, Path path, ByteBuffer memory) {
        this.link = link;
        this.path = path;
        this.memory = memory;
    }

    static Spool create(Path directory, Path link, Place now) throws IOException {
        Path path = Files.createTempFile(directory.toAbsolutePath(), "oidproxy-", ".spool");
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            // Every page is taken now, since a store that finds no room cannot fail gracefully.
            Files.write(path, new byte[HEADER + ROOM]);
            Spool spool = new Spool(link, path, channel.map(FileChannel.MapMode.READ_WRITE, 0, HEADER + ROOM));
            WORDS.setRelease(spool.memory, 0, MAGIC);
            WORDS.setRelease(spool.memory, HOME, homeOf(link));
            spool.release(0, now);
            Files.deleteIfExists(link);
            Files.createSymbolicLink(link, path);
            return spool;
        } catch (IOException e) {
            Files.delete(path);
            throw e;
        }
    }

    /** Tells the directory of a link from a copy of it, whose link leads to the same spool. */
    static long homeOf(Path link) throws IOException {
        Path directory = link.toAbsolutePath().resolveSibling("");
        return Objects.hashCode(
                Files.readAttributes(directory, BasicFileAttributes.class).fileKey());
    }

    Path path() {
        return path;
    }

    /** Returns false if there is no room, or no entry can stand for this write. */
    boolean put(Event.Write write) {
        if (!SpoolEntry.encode(write, entry.clear())) {
            return false;
        }
        int length = entry.position();
        long head = head();
        if (head + length - word(memory, TAIL) > ROOM) {
            return false;
        }
        int at = (int) (head % ROOM);
        int beforeWrap = Math.min(length, ROOM - at);
        memory.put(HEADER + at, bytes, 0, beforeWrap);
        if (beforeWrap < length) {
            memory.put(HEADER, bytes, beforeWrap, length - beforeWrap);
        }
        WORDS.setRelease(memory, HEAD, head + length);
        return true;
    }

    long head() {
        return word(memory, HEAD);
    }

    /** Frees all before an earlier {@link #head}, at whose time the log ended at that place. */
    void release(long head, Place then) {
        // The tail first: an old place is true of fewer entries too.
        WORDS.setVolatile(memory, TAIL, head);
        WORDS.setRelease(memory, LINES, then.lines());
        WORDS.setRelease(memory, FILE, (long) then.file());
    }

    boolean isEmpty() {
        return head() == word(memory, TAIL);
    }

    boolean isHalfFull() {
        return head() - word(memory, TAIL) > ROOM / 2;
    }

    /** Whether a reader would find it. */
    boolean isInPlace() {
        return link.toFile().length() == HEADER + ROOM;
    }

    void delete() throws IOException {
        try {
            Files.deleteIfExists(link);
        } finally {
            Files.deleteIfExists(path);
        }
    }

    static long word(ByteBuffer memory, int at) {
        return (long) WORDS.getAcquire(memory, at);
    }
}
