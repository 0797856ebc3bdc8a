package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the backlog into files, and owns up to what did not get there. One thread uses it at a time. */
final class LogWriter {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    /** A long backlog is written in pieces of this size. */
    private static final int MAX_BUFFER = 256 * 1024;

    /** A full disk often has room for one more line; it counts as mended only when it takes this much. */
    private static final int ROOM_TO_RESUME = 64 * 1024;

    /** Beyond this, the server that was heard of longest ago is no longer repeated in new files. */
    private static final int MAX_SERVERS = 256;

    private final ProcessFiles files;
    private final LogFile.Opener opener;
    private final Syncer syncer;
    private final long fileSize;
    private final InstantSource clock;
    private final JsonBuffer buffer = new JsonBuffer();
    private final LineEncoder encoder;
    private final Sealer sealer;
    private final RecentMap<String, Event.Server> servers = new RecentMap<>(MAX_SERVERS);

    // A record is in the buffer, then in a file that may have been removed, and then safe; or else it is missing.
    private final Tally buffered = new Tally();
    private final Tally unchecked = new Tally();
    private final Tally missing = new Tally();

    /** Those that the spool has and no file yet. Their writes have been answered, so a failure only delays them. */
    private final List<Event> owed = new ArrayList<>();

    private Closeable lock;
    private LogFile file;
    private long rotateAt;
    private long writtenLines;
    private long lastCheck;
    private boolean ended;

    private volatile int fileNumber;
    private volatile boolean failing;
    private final AtomicLong lost = new AtomicLong();

    LogWriter(
            ProcessFiles files,
            LogFile.Opener opener,
            Syncer syncer,
            long fileSize,
            Event.Start start,
            InstantSource clock,
            @Nullable PrivateKey signingKey)
            throws IOException {
        this.files = files;
        this.opener = opener;
        this.syncer = syncer;
        this.fileSize = fileSize;
        this.clock = clock;
        encoder = new LineEncoder(buffer, start);
        sealer = new Sealer(signingKey);
        lastCheck = start.time();
        lock = files.lock();
        try {
            file = beginFile(null);
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    boolean failing() {
        return failing;
    }

    long lost() {
        return lost.get();
    }

    /** The files before this one are finished. */
    int fileNumber() {
        return fileNumber;
    }

    Spool.Place place() {
        return new Spool.Place(fileNumber, writtenLines);
    }

    /** Whether a reader would take it for natural if the log ended, unsealed, with a reply at this time. */
    boolean mayEndUnsealedAt(long replied) {
        return encoder.needsNoSealAt(replied);
    }

    /** @param progress is told of each piece of a long backlog that the disk has taken */
    void write(Backlog backlog, Runnable progress) {
        if (ended) {
            return;
        }
        Tally dropped = new Tally();
        try {
            Backlog.Batch batch = backlog.take(dropped);
            for (int i = 0; i < batch.events().size(); i++) {
                long written = writtenLines;
                append(batch.events().get(i), i < batch.spooled(), dropped);
                if (writtenLines != written) {
                    progress.run();
                }
            }
            flush();
        } finally {
            backlog.release();
        }
        if (dropped.records() > 0) {
            dropped.moveTo(missing);
            seal();
            if (!failing && staysInPlace()) {
                goOnAfterLoss();
            }
        }
    }

    /** What must be done several times a second, traffic or not. */
    void attend() {
        if (!ended) {
            recover();
            if (!failing) {
                encoder.sealIfDue(now());
                flush();
            }
        }
    }

    private void recover() {
        Syncer.Failure failure = syncer.failure();
        if (failure != null) {
            fail(failure.cause(), failure.since());
            syncer.ownedUpTo();
        }
        staysInPlace();
        try {
            if (failing) {
                resume();
            } else {
                keepLock();
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("The audit directory still cannot be written", e);
        }
    }

    /** Without its lock, other proxies would pack, prune and add to its open file. */
    private void keepLock() throws IOException {
        if (!Files.exists(files.lockFile())) {
            files.createDirectory();
            lock.close();
            lock = files.lock();
        }
    }

    /** Writes the end record, and leaves the file to the syncer. */
    void end() {
        recover();
        if (!failing) {
            encoder.encode(new Event.End(now()));
            seal();
        }
        ended = true;
        syncer.finished(file);
    }

    void unlock() throws IOException {
        lock.close();
    }

    private void append(Event event, boolean spooled, Tally dropped) {
        try {
            if (!failing) {
                encoder.encode(event);
            }
        } catch (RuntimeException e) {
            LOG.error("An unexpected error in the audit log. One record is LOST; the gap will be recorded.", e);
            dropped.add(event);
            lost.incrementAndGet();
            return;
        }
        if (event instanceof Event.Server server) {
            servers.put(server.address(), server);
        }
        if (spooled) {
            owed.add(event);
        } else {
            buffered.add(event);
        }
        if (failing) {
            lose(buffered);
            return;
        }
        // Finished files stay open until they are synced, and must not pile up behind a sync that hangs.
        if (file.size() + buffer.size() >= rotateAt && !syncer.rounds.stalled()) {
            try {
                rotate();
            } catch (RuntimeException e) {
                fail(e, event.time());
            }
        } else if (buffer.size() >= MAX_BUFFER) {
            flush();
        }
    }

    private void seal() {
        if (!failing) {
            encoder.seal(now());
            flush();
        }
    }

    private void flush() {
        if (buffer.size() > 0) {
            try {
                writeTo(file);
                owed.forEach(unchecked::add);
                owed.clear();
            } catch (IOException | RuntimeException e) {
                fail(e, now());
            }
        }
    }

    /** If the file is not where it was, the log goes on in another, and all since the last look counts as lost. */
    private boolean staysInPlace() {
        long now = now();
        if (file.isInPlace()) {
            unchecked.clear();
            lastCheck = now;
            return true;
        }
        missing.reachBack(lastCheck);
        lose(unchecked);
        if (!failing) {
            LOG.error(
                    "The audit file {} was removed, moved or changed while it was being written. Leave the newest"
                            + " file alone; audit-file-size, audit-compress and audit-retain-age replace logrotate.",
                    file.path());
            goOnAfterLoss();
        }
        return false;
    }

    private void lose(Tally tally) {
        lost.addAndGet(tally.records());
        tally.moveTo(missing);
    }

    /** Drops the buffer and all that follows, until {@link #resume} succeeds. Records are in doubt from {@code since}. */
    private void fail(Exception cause, long since) {
        missing.reachBack(since);
        lose(buffered);
        if (!failing) {
            failing = true;
            encoder.rewind(writtenLines);
            LOG.error(
                    "The audit log in {} cannot be written ({}). Records are being LOST until it can; mend that, or"
                            + " free some space there. The gap will be recorded.",
                    files.directory(),
                    AuditLog.reason(cause));
        }
    }

    /** The log counts as failing only if a new file cannot be had at once. */
    private void goOnAfterLoss() {
        try {
            resume();
        } catch (IOException | RuntimeException e) {
            fail(e, now());
        }
    }

    /** Goes on in a new file, since nothing can be assumed about the end of one that failed. */
    private void resume() throws IOException {
        keepLock();
        Event.Gap gap = missing.gapUntil(now());
        switchTo(beginFile(gap));
        missing.clear();
        failing = false;
        LOG.warn(
                "The audit log is being written again. It lacks {} records with {} documents.",
                gap.records(),
                gap.documents());
        owed.forEach(encoder::encode);
        flush();
    }

    private void rotate() {
        seal();
        if (failing || !staysInPlace()) {
            return;
        }
        try {
            switchTo(beginFile(null));
        } catch (IOException e) {
            rotateAt = file.size() + fileSize / 8;
            LOG.warn("Cannot begin a new audit file, so the present one grows on: {}", AuditLog.reason(e));
        }
    }

    private void switchTo(LogFile next) {
        syncer.finished(file);
        file = next;
    }

    /** Leaves no file behind if it fails. */
    private LogFile beginFile(Event.@Nullable Gap gap) throws IOException {
        int number = fileNumber + 1;
        Path path = files.createLog(number);
        LogFile next = null;
        try {
            next = opener.open(path);
            encoder.beginFile(number);
            servers.values().forEach(encoder::encode);
            if (gap != null) {
                next.append(new byte[ROOM_TO_RESUME], ROOM_TO_RESUME);
                next.truncate(0);
                encoder.encode(gap);
            }
            encoder.seal(now());
            writeTo(next);
        } catch (IOException | RuntimeException e) {
            encoder.rewind(writtenLines);
            if (next != null) {
                next.close();
            }
            Files.deleteIfExists(path);
            throw e;
        }
        fileNumber = number;
        rotateAt = fileSize;
        return next;
    }

    private void writeTo(LogFile target) throws IOException {
        if (encoder.lastSeal() > writtenLines) {
            sealer.append(target, buffer.bytes(), buffer.size());
        } else {
            sealer.appendWithoutSeals(target, buffer.bytes(), buffer.size());
        }
        buffer.clear();
        writtenLines = encoder.lines();
        buffered.moveTo(unchecked);
        syncer.grown(target);
    }

    private long now() {
        return Micros.of(clock.instant());
    }
}
