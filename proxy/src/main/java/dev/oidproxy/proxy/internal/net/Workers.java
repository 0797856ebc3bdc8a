package dev.oidproxy.proxy.internal.net;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Threads for the work on a {@linkplain Frame#isHeavy heavy} frame, which would stop every other connection of an event
 * loop. Each job has a thread, so a short one never queues behind a long one. The budget bounds their number, since
 * each frame holds a lease.
 */
public final class Workers implements AutoCloseable {
    private static final int STOP_PATIENCE_SECONDS = 5;

    private final ExecutorService threads =
            Executors.newCachedThreadPool(new DefaultThreadFactory("oidproxy-work", true));

    /**
     * Hands the result to {@code then} on the loop, or what either throws to {@code failed}. If the frame is released
     * meanwhile, its memory stays until the work ends, and neither is called.
     */
    <T> void run(Frame frame, Supplier<T> work, Executor loop, Consumer<T> then, Consumer<Throwable> failed) {
        threads.execute(() -> {
            Runnable next = attempt(work, then, failed);
            loop.execute(() -> {
                try {
                    if (frame.takeBack()) {
                        next.run();
                    }
                } catch (RuntimeException | OutOfMemoryError e) {
                    failed.accept(e);
                }
            });
        });
        frame.lend();
    }

    private static <T> Runnable attempt(Supplier<T> work, Consumer<T> then, Consumer<Throwable> failed) {
        try {
            T result = work.get();
            return () -> then.accept(result);
        } catch (RuntimeException | Error e) {
            return () -> failed.accept(e);
        }
    }

    /** Before the event loops stop, since they free what the workers hold. */
    @Override
    public void close() {
        threads.shutdown();
        try {
            threads.awaitTermination(STOP_PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
