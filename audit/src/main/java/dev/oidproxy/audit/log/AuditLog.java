package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log of one proxy process. Callers encode and write on their own threads. Whatever waits for the disk runs on
 * the log's thread: syncing, closing full files, retention, and trying again after a failure.
 */
public final class AuditLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    private final Options options;
    private final InstantSource clock;
    private final ProcessFiles files;
    private final Closeable lock;
    private final LogWriter writer;
    private final BlockingQueue<Runnable> awaitingSync = new LinkedBlockingQueue<>();
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final ScheduledExecutorService thread = new ScheduledThreadPoolExecutor(1, task -> {
        Thread daemon = new Thread(task, "audit-log");
        daemon.setDaemon(true);
        return daemon;
    });

    // Only the log's thread uses these.
    private long lastSync;
    private boolean newNames = true;

    /**
     * @param fileSize a file is finished once it has reached so many bytes
     * @param retainSize the most bytes of log files in the directory; null for no limit
     * @param retainAge how long a file is kept after its last write; null for ever
     */
    public record Options(
            Path directory,
            long fileSize,
            @Nullable Long retainSize,
            @Nullable Duration retainAge) {}

    private AuditLog(
            Options options,
            Event.Start start,
            InstantSource clock,
            @Nullable PrivateKey signingKey,
            LogFile.Opener opener)
            throws IOException {
        this.options = options;
        this.clock = clock;
        lastSync = start.time();
        files = ProcessFiles.create(options.directory(), start);
        lock = files.lock();
        try {
            writer = new LogWriter(files, opener, options.fileSize(), start, clock, signingKey);
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    /** Creates the directory if need be, and writes the start record. */
    public static AuditLog open(Options options, Event.Start start, InstantSource clock) throws IOException {
        return open(options, start, clock, null, LogFile::new);
    }

    /** @param signingKey an Ed25519 key that signs the seals; null leaves them unsigned */
    public static AuditLog open(
            Options options, Event.Start start, InstantSource clock, @Nullable PrivateKey signingKey)
            throws IOException {
        return open(options, start, clock, signingKey, LogFile::new);
    }

    static AuditLog open(
            Options options,
            Event.Start start,
            InstantSource clock,
            @Nullable PrivateKey signingKey,
            LogFile.Opener opener)
            throws IOException {
        AuditLog log;
        try {
            log = new AuditLog(options, start, clock, signingKey, opener);
        } catch (IOException e) {
            throw new IOException(
                    "cannot write the audit log in " + options.directory() + " (" + reason(e)
                            + "); mend that, or choose another directory with --audit-dir",
                    e);
        }
        log.thread.scheduleWithFixedDelay(log::prune, 0, 10, TimeUnit.SECONDS);
        log.thread.scheduleWithFixedDelay(log::sync, 1, 1, TimeUnit.SECONDS);
        log.thread.scheduleWithFixedDelay(log.writer::sealIfDue, 200, 200, TimeUnit.MILLISECONDS);
        log.thread.scheduleWithFixedDelay(log::resumeIfFailing, 200, 200, TimeUnit.MILLISECONDS);
        log.thread.scheduleWithFixedDelay(log::complainIfFailing, 10, 10, TimeUnit.SECONDS);
        return log;
    }

    /** Encodes the event into memory, from any thread. A full buffer or a full file is written at once. */
    public void append(Event event) {
        writer.append(event);
    }

    /** Hands all that was appended to the operating system. A failure is counted and logged, not thrown. */
    public void flush() {
        writer.flush();
    }

    /** Runs the action on the log's thread once all that was flushed is on disk, or the sync has failed. */
    public void afterSync(Runnable action) {
        awaitingSync.add(action);
        try {
            thread.execute(this::syncForWaiters);
        } catch (RejectedExecutionException afterClose) {
            takeWaiters().forEach(Runnable::run);
        }
    }

    /** False from a failed write or sync until the log can be written again. */
    public boolean healthy() {
        return !writer.failing();
    }

    /** How many events of this process did not reach a file. */
    public long lostRecords() {
        return writer.lost();
    }

    /** Writes the end record and returns when it is on disk. */
    @Override
    public void close() {
        if (closing.compareAndSet(false, true)) {
            thread.execute(this::finish);
        }
        closed.join();
    }

    private void finish() {
        try {
            writer.end();
            sync();
            complainIfFailing();
            lock.close();
        } catch (IOException e) {
            LOG.warn("Cannot remove {}: {}", files.lockFile(), reason(e));
        } finally {
            thread.shutdown();
            closed.complete(null);
        }
    }

    /** Group commit: one sync serves all who came while the one before it ran. */
    private void syncForWaiters() {
        List<Runnable> waiters = takeWaiters();
        if (!waiters.isEmpty()) {
            sync();
        }
        for (Runnable waiter : waiters) {
            try {
                waiter.run();
            } catch (RuntimeException e) {
                LOG.warn("An action that waited for the audit log failed", e);
            }
        }
    }

    private List<Runnable> takeWaiters() {
        List<Runnable> waiters = new ArrayList<>();
        awaitingSync.drainTo(waiters);
        return waiters;
    }

    private void sync() {
        long began = Micros.of(clock.instant());
        LogWriter.Unsynced unsynced = writer.takeUnsynced();
        for (LogFile finished : unsynced.finished()) {
            try (finished) {
                finished.sync();
            } catch (IOException e) {
                writer.fail(e, lastSync);
            }
        }
        try {
            if (unsynced.open() != null) {
                unsynced.open().sync();
            }
            if (newNames || !unsynced.finished().isEmpty()) {
                newNames = false;
                files.syncDirectory();
            }
        } catch (IOException e) {
            writer.fail(e, lastSync);
        }
        lastSync = began;
        if (!unsynced.finished().isEmpty()) {
            prune();
        }
    }

    private void prune() {
        try {
            Retention.apply(options, clock.instant());
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("Cannot delete old audit files in {}: {}", options.directory(), reason(e));
        }
    }

    private void resumeIfFailing() {
        if (writer.failing()) {
            writer.resume();
        }
    }

    private void complainIfFailing() {
        if (writer.failing()) {
            LOG.error(
                    "The audit log in {} still cannot be written; {} records are LOST so far.",
                    options.directory(),
                    writer.lost());
        }
    }

    private static String reason(Exception e) {
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        return e instanceof FileAlreadyExistsException taken
                ? "the file " + taken.getFile() + " is in the way"
                : String.valueOf(e.getMessage());
    }
}
