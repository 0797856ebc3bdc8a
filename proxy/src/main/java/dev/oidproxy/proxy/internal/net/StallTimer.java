package dev.oidproxy.proxy.internal.net;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Notices a half-sent message that has stopped, or that trickles in only to keep its memory. */
final class StallTimer {
    private static final long MIN_BYTES_PER_SECOND = 64 * 1024;

    private final ScheduledExecutorService loop;
    private final Duration timeout;
    private final Runnable onStall;
    private @Nullable Future<?> check;
    private long received;

    StallTimer(ScheduledExecutorService loop, Duration timeout, Runnable onStall) {
        this.loop = loop;
        this.timeout = timeout;
        this.onStall = onStall;
    }

    void received(int bytes) {
        received += bytes;
    }

    /** Does nothing if it is running. */
    void start() {
        if (check == null) {
            received = 0;
            check = loop.schedule(this::expire, timeout.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    void stop() {
        if (check != null) {
            check.cancel(false);
            check = null;
        }
    }

    private void expire() {
        check = null;
        if (received * 1000 >= MIN_BYTES_PER_SECOND * timeout.toMillis()) {
            start();
        } else {
            onStall.run();
        }
    }
}
