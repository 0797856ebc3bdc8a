package dev.oidproxy.bench;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** Waiting that ends, with {@link CancellationException}, when the thread is interrupted. */
public final class Wait {
    private static final int POLL_MILLIS = 50;

    private Wait() {}

    /** Returns false if the condition has not come true in time. */
    public static boolean until(Duration patience, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > patience.toNanos()) {
                return false;
            }
            millis(POLL_MILLIS);
        }
        return true;
    }

    public static void millis(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted");
        }
    }
}
