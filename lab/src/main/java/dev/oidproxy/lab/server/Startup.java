package dev.oidproxy.lab.server;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waiting for servers, and clearing up after those that fail to start. */
final class Startup {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final long POLL_MILLIS = 40;

    private Startup() {}

    static void until(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new ServerException("Waited " + PATIENCE.toSeconds() + " seconds for " + what + ".");
            }
            try {
                Thread.sleep(POLL_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new ServerException("Interrupted while waiting for " + what + ".");
            }
        }
    }

    static <T> T orClose(T deployment, Runnable close, Runnable steps) {
        try {
            steps.run();
            return deployment;
        } catch (RuntimeException e) {
            close.run();
            throw e;
        }
    }
}
