package dev.oidproxy.audit.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The threads that help to read a log. */
public final class Threads {
    private Threads() {}

    /** Its threads do not keep the JVM alive, since one may be stuck on a pipe. Tasks start in the order given. */
    public static ExecutorService pool(String name, int size) {
        return Executors.newFixedThreadPool(size, task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Throws what the task threw, which must be unchecked or an {@link IOException}. */
    public static void await(Future<?> task) throws IOException {
        try {
            task.get();
        } catch (InterruptedException e) {
            throw interrupted();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error cause) {
                throw cause;
            }
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw (RuntimeException) e.getCause();
        }
    }

    /** For a wait that was interrupted. */
    public static IOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("reading the log was interrupted");
    }
}
