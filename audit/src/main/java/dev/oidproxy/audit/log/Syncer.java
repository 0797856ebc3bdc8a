package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Micros;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings what was written to the disk, and closes finished files. The writer never waits for it. */
final class Syncer {
    /** What was written from {@code since} on may not be on the disk. */
    record Failure(IOException cause, long since) {}

    final Rounds rounds = new Rounds();

    private final ProcessFiles files;
    private final InstantSource clock;
    private final List<LogFile> finished = new ArrayList<>();

    /** Two for a moment, as a new file gets its first lines before the old one is finished. */
    private final List<LogFile> grown = new ArrayList<>(2);

    private volatile @Nullable Failure failure;

    // Only the syncing thread uses these.
    private long lastSync;
    private boolean newNames = true;

    Syncer(ProcessFiles files, long start, InstantSource clock) {
        this.files = files;
        this.clock = clock;
        lastSync = start;
    }

    synchronized void grown(LogFile file) {
        if (!grown.contains(file)) {
            grown.add(file);
        }
    }

    /** Takes the file over. */
    synchronized void finished(LogFile file) {
        finished.add(file);
        grown.remove(file);
    }

    /** The earliest that has not been {@link #ownedUpTo}. */
    @Nullable
    Failure failure() {
        return failure;
    }

    synchronized void ownedUpTo() {
        failure = null;
    }

    void sync() {
        rounds.run(this::syncFiles);
    }

    private void syncFiles() {
        long began = Micros.of(clock.instant());
        List<LogFile> full;
        List<LogFile> open;
        synchronized (this) {
            full = List.copyOf(finished);
            finished.clear();
            open = List.copyOf(grown);
            grown.clear();
        }
        for (LogFile file : full) {
            try (file) {
                file.sync();
            } catch (IOException e) {
                fail(e);
            }
        }
        try {
            for (LogFile file : open) {
                file.sync();
            }
            if (newNames || !full.isEmpty()) {
                newNames = false;
                files.syncDirectory();
            }
        } catch (NoSuchFileException removed) {
            // The writer notices that too, and knows what it cost.
            newNames = true;
        } catch (IOException e) {
            fail(e);
        }
        lastSync = began;
    }

    private synchronized void fail(IOException cause) {
        if (failure == null) {
            failure = new Failure(cause, lastSync);
        }
    }
}
