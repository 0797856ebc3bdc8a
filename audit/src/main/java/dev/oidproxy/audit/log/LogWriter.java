package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The part of {@link AuditLog} that event loops share: the buffer, the open file, and the count of what was lost. */
final class LogWriter {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    /** A fuller buffer is written without waiting for a flush. */
    private static final int MAX_BUFFER = 256 * 1024;

    /** A full disk often has room for one more line; it counts as mended only when it takes this much. */
    private static final int ROOM_TO_RESUME = 64 * 1024;

    /** Beyond this, the server that was heard of longest ago is no longer repeated in new files. */
    private static final int MAX_SERVERS = 256;

    private final ProcessFiles files;
    private final LogFile.Opener opener;
    private final long fileSize;
    private final InstantSource clock;
    private final JsonBuffer buffer = new JsonBuffer();
    private final LineEncoder encoder;
    private final Sealer sealer;
    private final RecentMap<String, Event.Server> servers = new RecentMap<>(MAX_SERVERS);
    private final List<LogFile> finished = new ArrayList<>();

    private LogFile file;
    private int fileNumber;
    private long rotateAt;
    private long writtenLines;
    private boolean unsynced;
    private boolean ended;

    // What is in the buffer or, while the log is failing, what the gap will own up to.
    private long records;
    private long documents;
    private long earliest = Long.MAX_VALUE;

    private volatile boolean failing;
    private volatile long lost;

    /** What awaits a sync: files that are to be closed after it, and the open one if it has grown. */
    record Unsynced(List<LogFile> finished, @Nullable LogFile open) {}

    LogWriter(
            ProcessFiles files,
            LogFile.Opener opener,
            long fileSize,
            Event.Start start,
            InstantSource clock,
            @Nullable PrivateKey signingKey)
            throws IOException {
        this.files = files;
        this.opener = opener;
        this.fileSize = fileSize;
        this.clock = clock;
        encoder = new LineEncoder(buffer, start);
        sealer = new Sealer(signingKey);
        file = beginFile(null);
    }

    boolean failing() {
        return failing;
    }

    long lost() {
        return lost;
    }

    synchronized void append(Event event) {
        if (event instanceof Event.Server server) {
            servers.put(server.address(), server);
        }
        count(event);
        if (failing || ended) {
            lost++;
            return;
        }
        encoder.encode(event);
        if (buffer.size() >= MAX_BUFFER || file.size() + buffer.size() >= rotateAt) {
            flush();
        }
    }

    synchronized void flush() {
        if (buffer.size() == 0) {
            return;
        }
        boolean full = file.size() + buffer.size() >= rotateAt;
        if (full) {
            encoder.seal(now());
        }
        try {
            writeTo(file);
        } catch (IOException e) {
            fail(e, now());
            return;
        }
        if (full && !ended) {
            rotate();
        }
    }

    synchronized void sealIfDue() {
        if (!failing && !ended) {
            int before = buffer.size();
            encoder.sealIfDue(now());
            if (buffer.size() > before) {
                flush();
            }
        }
    }

    /** Drops the buffer and all that follows, until {@link #resume} succeeds. Records are in doubt from {@code since}. */
    synchronized void fail(IOException cause, long since) {
        earliest = Math.min(earliest, since);
        if (!failing) {
            failing = true;
            lost += records;
            encoder.rewind(writtenLines);
            LOG.error(
                    "The audit log in {} cannot be written ({}). Records are being LOST until it can; free some space"
                            + " there. The gap will be recorded.",
                    files.directory(),
                    cause.getMessage());
        }
    }

    /** Goes on in a new file, since nothing can be assumed about the end of one that failed. */
    synchronized void resume() {
        Event.Gap gap = new Event.Gap(now(), earliest, records, documents);
        try {
            switchTo(beginFile(gap));
        } catch (IOException e) {
            LOG.debug("The audit log still cannot be written", e);
            return;
        }
        failing = false;
        LOG.warn(
                "The audit log is being written again. It lacks {} records with {} documents.",
                gap.records(),
                gap.documents());
    }

    synchronized Unsynced takeUnsynced() {
        Unsynced taken = new Unsynced(List.copyOf(finished), unsynced ? file : null);
        finished.clear();
        unsynced = false;
        return taken;
    }

    /** Writes the end record, and leaves every file to the next {@link #takeUnsynced}. */
    synchronized void end() {
        flush();
        if (failing) {
            resume();
        }
        ended = true;
        if (!failing) {
            encoder.encode(new Event.End(now()));
            encoder.seal(now());
            flush();
        }
        finished.add(file);
        unsynced = false;
    }

    private void rotate() {
        try {
            switchTo(beginFile(null));
        } catch (IOException e) {
            rotateAt = file.size() + fileSize / 8;
            LOG.warn("Cannot begin a new audit file, so the present one grows on: {}", e.getMessage());
        }
    }

    private void switchTo(LogFile next) {
        finished.add(file);
        file = next;
    }

    /** Leaves no file behind if it fails. */
    private LogFile beginFile(Event.@Nullable Gap gap) throws IOException {
        Path path = files.createLog(fileNumber + 1);
        LogFile next = null;
        try {
            next = opener.open(path);
            encoder.beginFile(fileNumber + 1);
            servers.values().forEach(encoder::encode);
            if (gap != null) {
                next.append(new byte[ROOM_TO_RESUME], ROOM_TO_RESUME);
                next.truncate(0);
                encoder.encode(gap);
            }
            encoder.seal(now());
            writeTo(next);
        } catch (IOException e) {
            encoder.rewind(writtenLines);
            if (next != null) {
                next.close();
            }
            Files.delete(path);
            throw e;
        }
        fileNumber++;
        rotateAt = fileSize;
        return next;
    }

    private void writeTo(LogFile target) throws IOException {
        sealer.append(target, buffer.bytes(), buffer.size());
        buffer.clear();
        writtenLines = encoder.lines();
        unsynced = true;
        records = 0;
        documents = 0;
        earliest = Long.MAX_VALUE;
    }

    private void count(Event event) {
        records++;
        earliest = Math.min(earliest, event.time());
        if (event instanceof Event.Write write) {
            List<Run> runs = write.runs();
            for (int i = 0; i < runs.size(); i++) {
                documents += runs.get(i).count();
            }
        }
    }

    private long now() {
        return Micros.of(clock.instant());
    }
}
