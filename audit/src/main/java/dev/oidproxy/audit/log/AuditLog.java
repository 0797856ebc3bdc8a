package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log of one proxy process. Events wait in memory for the next write. Writing, syncing and tidying the directory
 * each have a thread, so that none waits for another, and a fourth, which never touches the disk, sees if they hang.
 */
public final class AuditLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    private static final long TICK_MILLIS = 100;

    /** Looking after the file at every tick would be a few percent of a proxy's CPU at a few hundred writes a second. */
    private static final int TICKS_PER_LOOK = 3;

    private static final long APPEND_AHEAD_BYTES = 1 << 20;

    /** The disk counts as quick once so many writes in a row have each taken less than {@link #QUICK_NANOS}. */
    private static final int QUICK_WRITES = 20;

    private static final long QUICK_NANOS = 1_000_000;

    private final Options options;
    private final InstantSource clock;
    private final ProcessFiles files;
    private final Backlog backlog = new Backlog();
    private final Rounds writes = new Rounds();
    private final Syncer syncer;
    private final LogWriter writer;
    private final Spooling spooling;
    private final Housekeeping housekeeping;

    /** Held by whoever uses the writer. */
    private final ReentrantLock writing = new ReentrantLock();

    private final LogThread writeThread = new LogThread("audit-write");
    private final LogThread syncThread = new LogThread("audit-sync");
    private final LogThread tidyThread = new LogThread("audit-tidy");
    private final LogThread watchThread = new LogThread("audit-watch");
    private final Runnable writeSoon = writeThread.coalesced(this::write);
    private final Runnable syncSoon = syncThread.coalesced(this::syncForWaiters);
    private final Runnable tidySoon = tidyThread.coalesced(this::tidy);
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    // Only the writing thread counts them.
    private long ticks;

    // Under the lock.
    private int quickWrites;
    private int tidiedAtFile = 1;

    /**
     * @param fileSize a file is finished once it has reached so many bytes
     * @param retainSize the most bytes of log files in the directory; null for no limit
     * @param retainAge how long a file is kept after its last write; null for ever
     * @param compress whether finished files are packed with zstd
     * @param timeout how long a write or a sync may take before the log counts as failing
     * @param spool a directory in memory that outlives the process, for {@link #spool}; null for none
     */
    public record Options(
            Path directory,
            long fileSize,
            @Nullable Long retainSize,
            @Nullable Duration retainAge,
            boolean compress,
            Duration timeout,
            @Nullable Path spool) {
        /** With no spool. */
        public Options(
                Path directory,
                long fileSize,
                @Nullable Long retainSize,
                @Nullable Duration retainAge,
                boolean compress,
                Duration timeout) {
            this(directory, fileSize, retainSize, retainAge, compress, timeout, null);
        }

        /** Packs nothing, and gives the disk a minute. */
        public Options(Path directory, long fileSize, @Nullable Long retainSize, @Nullable Duration retainAge) {
            this(directory, fileSize, retainSize, retainAge, false, Duration.ofMinutes(1));
        }
    }

    private AuditLog(
            Options options,
            Event.Start start,
            InstantSource clock,
            @Nullable PrivateKey signingKey,
            LogFile.Opener opener)
            throws IOException {
        this.options = options;
        this.clock = clock;
        files = ProcessFiles.create(options.directory(), start);
        syncer = new Syncer(files, start.time(), clock);
        writer = new LogWriter(files, opener, syncer, options.fileSize(), start, clock, signingKey);
        spooling = new Spooling(options.spool(), files.spoolLink(), backlog, writeSoon);
        housekeeping = new Housekeeping(options, files, clock);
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
        log.writeThread.every(TICK_MILLIS, log::tick);
        log.syncThread.every(1000, log.syncer::sync);
        log.tidyThread.every(10_000, log::tidy);
        log.watchLater();
        log.watchThread.every(10_000, log::complainIfFailing);
        log.tidySoon.run();
        return log;
    }

    /**
     * Queues the event, from any thread, and never waits. It is written within a tenth of a second, or sooner on
     * request. If the disk is too far behind, it is dropped and counted in a gap.
     */
    public void offer(Event event) {
        if (event instanceof Event.Start) {
            throw new IllegalArgumentException("the log writes its own start records");
        }
        backlog.add(event, writes.stalled());
    }

    /**
     * As {@link #offer}, and the event outlives the process at once, so its reply need not wait. That works only for an
     * ordinary write, and while the log is busy and well. If it returns false, it has done nothing.
     */
    public boolean spool(Event event) {
        return event instanceof Event.Write write && spooling.offer(write);
    }

    /** As {@link #offer}, for a caller that would rather wait for the disk than outrun it. */
    public void append(Event event) {
        offer(event);
        if (backlog.waitingBytes() >= APPEND_AHEAD_BYTES) {
            flush();
        }
    }

    /** Returns when {@link #afterWrite} would act. A failure is counted and logged, not thrown. */
    public void flush() {
        if (writing.isHeldByCurrentThread()) {
            // An action of afterWrite: no other thread could begin the write that it would wait for.
            write();
            return;
        }
        CompletableFuture<Void> written = new CompletableFuture<>();
        afterWrite(() -> written.complete(null));
        writeSoon();
        written.join();
    }

    /** Has the log's thread write what is queued. */
    public void writeSoon() {
        writeSoon.run();
    }

    /**
     * Writes what is queued on the calling thread if the disk has been quick of late, which spares waking another; else
     * as {@link #writeSoon}. A disk can hang without warning, and this call then does too.
     */
    public void writeHereIfQuick() {
        if (writing.tryLock()) {
            try {
                if (quickWrites >= QUICK_WRITES) {
                    write();
                    return;
                }
            } finally {
                writing.unlock();
            }
        }
        writeSoon();
    }

    /**
     * Runs the action, on any thread, once the next write has handed all that is queued to the operating system, or has
     * failed or timed out.
     */
    public void afterWrite(Runnable action) {
        writes.afterNext(action);
    }

    /** As {@link #afterWrite}, but it asks for that write, and waits for a sync after it too. */
    public void afterSync(Runnable action) {
        afterWrite(() -> {
            if (writes.stalled()) {
                action.run();
            } else {
                syncer.rounds.afterNext(action);
                syncSoon.run();
            }
        });
        writeSoon();
    }

    /** False while writing or syncing fails, or has hung for longer than the timeout. */
    public boolean healthy() {
        // In this order, since a failed sync passes from the syncer to the writer.
        return syncer.failure() == null
                && !writer.failing()
                && !writes.stalled()
                && !syncer.rounds.stalled()
                && !backlog.isFull();
    }

    /** How many events of this process did not reach a file, or reached one that had been removed. */
    public long lostRecords() {
        return backlog.lost() + writer.lost();
    }

    /** Writes the end record and returns when it is on disk, or when the timeout has passed. */
    @Override
    public void close() {
        if (!closing.compareAndSet(false, true)) {
            closed.join();
            return;
        }
        backlog.close();
        CompletableFuture<Void> synced =
                CompletableFuture.runAsync(this::end, writeThread).thenRunAsync(syncer::sync, syncThread);
        synced.thenRunAsync(this::leave, tidyThread).whenComplete((done, failure) -> stop(failure));
        closed.completeOnTimeout(null, options.timeout().toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (synced.isDone()) {
            complainIfFailing();
        } else {
            LOG.error(
                    "The disk of the audit log in {} does not answer, so the log is left unfinished; {} records are LOST.",
                    options.directory(),
                    lostRecords() + backlog.unwritten());
        }
    }

    private void end() {
        writeAnd(writer::end, spooling::end);
    }

    private void leave() {
        housekeeping.run(Integer.MAX_VALUE);
        try {
            writer.unlock();
        } catch (IOException e) {
            LOG.warn("Cannot remove {}: {}", files.lockFile(), reason(e));
        }
    }

    private void stop(@Nullable Throwable failure) {
        if (failure != null) {
            LOG.error("An unexpected error while ending the audit log", failure);
        }
        List.of(writeThread, syncThread, tidyThread).forEach(LogThread::stop);
        // Its next look would keep it alive.
        watchThread.stopNow();
        writes.close();
        syncer.rounds.close();
        closed.complete(null);
    }

    private void write() {
        writing.lock();
        try {
            long nanos = writes.run(() -> spooling.freeAfter(writer, this::writeBacklog));
            quickWrites = nanos < QUICK_NANOS ? Math.min(quickWrites + 1, QUICK_WRITES) : 0;
        } finally {
            writing.unlock();
        }
    }

    private void writeBacklog() {
        writer.write(backlog, writes::progressed);
    }

    private void tick() {
        if (++ticks % TICKS_PER_LOOK == 0) {
            attend();
        } else if (backlog.waitingBytes() > 0 || writes.isAwaited()) {
            write();
        }
    }

    private void attend() {
        long now = Micros.of(clock.instant());
        writeAnd(writer::attend, () -> {
            spooling.look(now, writer.place(), healthy() && writer.mayEndUnsealedAt(now + Spooling.TRUST));
            if (tidiedAtFile != writer.fileNumber()) {
                tidiedAtFile = writer.fileNumber();
                tidySoon.run();
            }
        });
    }

    /** One round: the backlog, more work on the file, and what must wait until the spool is freed. */
    private void writeAnd(Runnable more, Runnable last) {
        writing.lock();
        try {
            writes.run(() -> {
                spooling.freeAfter(writer, () -> {
                    writeBacklog();
                    more.run();
                });
                last.run();
            });
        } finally {
            writing.unlock();
        }
    }

    private void syncForWaiters() {
        if (syncer.rounds.isAwaited()) {
            syncer.sync();
        }
    }

    private void tidy() {
        housekeeping.run(writer.fileNumber());
    }

    private void watch() {
        boolean write = writes.giveUpAfter(options.timeout());
        boolean sync = syncer.rounds.giveUpAfter(options.timeout());
        if (write || sync) {
            LOG.error(
                    "A {} of the audit log in {} has hung for longer than audit-timeout. The log counts as failing until"
                            + " the disk answers.",
                    write ? "write" : "sync",
                    options.directory());
        }
    }

    /** Sleeps until a write or a sync could be overdue. */
    private void watchLater() {
        long nanos = Math.min(writes.safeFor(options.timeout()), syncer.rounds.safeFor(options.timeout()));
        watchThread.afterNanos(Math.max(nanos, QUICK_NANOS), () -> {
            try {
                watch();
            } finally {
                watchLater();
            }
        });
    }

    private void complainIfFailing() {
        if (!healthy()) {
            LOG.error(
                    "The audit log in {} still cannot be written; {} records are LOST so far.",
                    options.directory(),
                    lostRecords());
        }
    }

    static String reason(Throwable e) {
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        return e instanceof FileAlreadyExistsException taken
                ? "the file " + taken.getFile() + " is in the way"
                : String.valueOf(e.getMessage());
    }
}
