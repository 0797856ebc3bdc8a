package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.Spool.HEADER;
import static dev.oidproxy.audit.log.Spool.word;

import dev.oidproxy.audit.Event;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a process's {@link Spool} held at one moment. The files are read after that moment, so each record that was
 * acknowledged by then is here or there, and some are in both.
 *
 * @param follows how far the log had come. Files that end before it are an old copy, which the spool does not continue
 * @param atHome whether it was made for the link's directory, and not for one of which that is a copy
 * @param problem why nothing could be read
 */
record Spooled(
        Path link,
        Spool.Place follows,
        List<Event.Write> writes,
        boolean atHome,
        @Nullable String problem) {
    private static final int MAX_BYTES = 16 << 20;

    /** Null if the process has no spool. */
    static @Nullable Spooled of(ProcessFiles process) {
        Path link = process.spoolLink();
        if (!Files.exists(link, LinkOption.NOFOLLOW_LINKS)) {
            return null;
        }
        try {
            return read(link);
        } catch (NoSuchFileException gone) {
            return unreadable(link, "it leads to nothing on this machine");
        } catch (IOException e) {
            return unreadable(link, FileSurvey.reason(e));
        }
    }

    /** The writes by their {@code seq}, in order, for the caller to remove those that it finds in the files. */
    Map<Long, Event.Write> bySeq() {
        Map<Long, Event.Write> all = new LinkedHashMap<>();
        writes.forEach(write -> all.put(write.timing().seq(), write));
        return all;
    }

    private static Spooled unreadable(Path link, String problem) {
        return new Spooled(link, new Spool.Place(0, 0), List.of(), false, problem);
    }

    private static Spooled read(Path link) throws IOException {
        // After a reboot, anybody can make a file of that name.
        if (!Files.getOwner(link).equals(Files.getOwner(link, LinkOption.NOFOLLOW_LINKS))) {
            throw new IOException("it leads to a file of another user");
        }
        if (!Files.isRegularFile(link) || Files.size(link) <= HEADER || Files.size(link) > MAX_BYTES) {
            throw new IOException("it is not a spool");
        }
        try (FileChannel channel = FileChannel.open(link)) {
            ByteBuffer memory = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
            if (word(memory, 0) != Spool.MAGIC) {
                throw new IOException("it is not a spool that this version knows");
            }
            Spool.Place follows = new Spool.Place((int) word(memory, Spool.FILE), word(memory, Spool.LINES));
            boolean atHome = word(memory, Spool.HOME) == Spool.homeOf(link);
            return new Spooled(link, follows, entries(memory), atHome, null);
        }
    }

    /** The proxy may be running. It overwrites only what lies before the tail, so that is read after the copying. */
    private static List<Event.Write> entries(ByteBuffer memory) throws IOException {
        int room = memory.capacity() - HEADER;
        long head = word(memory, Spool.HEAD);
        ByteBuffer twice = ByteBuffer.allocate(2 * room).order(ByteOrder.LITTLE_ENDIAN);
        twice.put(0, memory, HEADER, room).put(room, memory, HEADER, room);
        VarHandle.loadLoadFence();
        long tail = Math.min(head, word(memory, Spool.TAIL));
        List<Event.Write> writes = new ArrayList<>();
        try {
            twice.position((int) (tail % room)).limit(Math.toIntExact(tail % room + head - tail));
            while (twice.hasRemaining()) {
                writes.add(SpoolEntry.decode(twice));
            }
        } catch (RuntimeException e) {
            throw new IOException("it is damaged", e);
        }
        return writes;
    }
}
