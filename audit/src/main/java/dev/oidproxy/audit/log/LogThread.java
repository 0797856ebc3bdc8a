package dev.oidproxy.audit.log;

import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of the log's threads. It logs what a task throws and goes on; once it is stopped, it ignores new tasks. */
final class LogThread implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    private final ScheduledExecutorService thread;

    LogThread(String name) {
        thread = new ScheduledThreadPoolExecutor(
                1,
                task -> {
                    Thread daemon = new Thread(task, name);
                    daemon.setDaemon(true);
                    return daemon;
                },
                new ThreadPoolExecutor.DiscardPolicy());
    }

    @Override
    public void execute(Runnable task) {
        thread.execute(() -> runLogged(task));
    }

    void every(long millis, Runnable task) {
        thread.scheduleWithFixedDelay(() -> runLogged(task), millis, millis, TimeUnit.MILLISECONDS);
    }

    void afterNanos(long nanos, Runnable task) {
        thread.schedule(() -> runLogged(task), nanos, TimeUnit.NANOSECONDS);
    }

    /** Gives an action that has the thread run the task, unless it is about to anyway. */
    Runnable coalesced(Runnable task) {
        AtomicBoolean queued = new AtomicBoolean();
        return () -> {
            if (queued.compareAndSet(false, true)) {
                execute(() -> {
                    queued.set(false);
                    task.run();
                });
            }
        };
    }

    /** After the tasks that it has been given. */
    void stop() {
        thread.shutdown();
    }

    /** Drops the tasks that wait for their time. */
    void stopNow() {
        thread.shutdownNow();
    }

    private static void runLogged(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            LOG.error("An unexpected error in the audit log", e);
        }
    }
}
