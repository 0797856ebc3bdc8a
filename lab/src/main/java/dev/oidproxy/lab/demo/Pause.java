package dev.oidproxy.lab.demo;

import java.io.InterruptedIOException;

/** Sleeps that pace a workload. */
final class Pause {
    private Pause() {}

    static void millis(long millis) throws InterruptedIOException {
        try {
            Thread.sleep(Math.max(0, millis));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    /** Gives what follows the best chance to fit into one second of the clock. */
    static void untilNextSecond() throws InterruptedIOException {
        millis(1000 - System.currentTimeMillis() % 1000);
    }
}
