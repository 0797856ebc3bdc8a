package dev.oidproxy.audit.log;

import dev.oidproxy.audit.log.LineDecoder.Line;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the lines of one process of a proxy are, as a {@link Survey} found them. */
final class ProcessLog {
    private final String proxy;
    private final List<Stretch> stretches = new ArrayList<>();
    private final BadLines badLines = new BadLines();
    private volatile long earliest = Long.MAX_VALUE;
    private long began;
    private boolean running;
    private @Nullable Spooled spooled;

    ProcessLog(String proxy) {
        this.proxy = proxy;
    }

    String proxy() {
        return proxy;
    }

    void add(Stretch stretch) {
        stretches.add(stretch);
    }

    List<Stretch> stretches() {
        return stretches;
    }

    /** Repeats included. */
    long lines() {
        return stretches.stream().mapToLong(Stretch::lines).sum();
    }

    /** Those that belong to no process, in the files that begin with this one. */
    BadLines badLines() {
        return badLines;
    }

    boolean wouldBeginWith(long n) {
        return n < earliest;
    }

    /** Files are surveyed side by side, so an earlier line may have come meanwhile. */
    synchronized void beginWith(Line line) {
        if (wouldBeginWith(line.number())) {
            earliest = line.number();
            began = line.time();
        }
    }

    synchronized long began() {
        return began;
    }

    void continueWith(Spooled spool) {
        spooled = spool;
    }

    @Nullable
    Spooled spooled() {
        return spooled;
    }

    void markRunning() {
        running = true;
    }

    /** Whether the proxy was alive when the files were listed. */
    boolean running() {
        return running;
    }
}
