package dev.oidproxy.proxy.internal.net;

import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.internal.ThreadExecutorMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An event loop whose thread may step out, between two turns, for an errand that is nearly always quick but can block.
 * If it stays away, a new thread takes the loop over and the old one ends with its errand. Go's scheduler treats system
 * calls in this way. Handing each errand to another thread would cost two wake-ups, which is more than a short write.
 *
 * <p>The thread that Netty gives the loop only keeps watch.
 */
public final class Loop extends SingleThreadIoEventLoop {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);

    /** The watcher looks this often while there are errands, and each look costs a wake-up. */
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** It relieves a driver that has been away for so long. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long TASK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private enum Turn {
        DONE,
        RELIEVED,
        LAST
    }

    private final ThreadFactory drivers;
    private final Buffers buffers;

    /** Odd during an errand. Whoever makes it even again, driver or watcher, decides who drives on. */
    private final AtomicLong steps = new AtomicLong();

    /** Null during an errand, whose thread must hand tasks in like any outsider. */
    private volatile @Nullable Thread driver;

    private volatile @Nullable Thread watcher;
    private volatile long leftAt;
    private volatile boolean watcherSleeps;
    private volatile boolean finished;
    private @Nullable Runnable errand;

    Loop(
            IoEventLoopGroup parent,
            Executor watchers,
            ThreadFactory drivers,
            IoHandlerFactory handlers,
            Buffers buffers) {
        super(parent, watchers, handlers);
        this.buffers = buffers;
        this.drivers = ThreadExecutorMap.apply(drivers, this);
    }

    /**
     * Has the caller's loop run the errand once it has handled the sockets that are ready. A loop keeps only the last one
     * given. The errand must not touch the loop's channels.
     *
     * @return false if the caller is not on a loop
     */
    public static boolean afterTurn(Runnable errand) {
        if (ThreadExecutorMap.currentExecutor() instanceof Loop loop && loop.inEventLoop()) {
            loop.errand = errand;
            return true;
        }
        return false;
    }

    Buffers buffers() {
        return buffers;
    }

    @Override
    public boolean inEventLoop(Thread thread) {
        return thread.equals(driver);
    }

    /** Keeps the loop from sleeping on an errand that a task has left. */
    @Override
    protected boolean hasTasks() {
        return errand != null || super.hasTasks();
    }

    @Override
    protected void run() {
        watcher = Thread.currentThread();
        try {
            driver = watcher;
            ioHandler().initialize();
            driver = null;
            drivers.newThread(this::drive).start();
            watch();
        } finally {
            // Netty ends the loop on this thread.
            driver = watcher;
        }
    }

    private void watch() {
        long before = -1;
        while (!finished) {
            before = look(before);
        }
    }

    /** Takes the count of steps at the last look, and returns that at this one. */
    private long look(long before) {
        long now = steps.get();
        if (now % 2 != 0) {
            long left = leftAt + PATIENCE_NANOS - System.nanoTime();
            if (left > 0) {
                LockSupport.parkNanos(left);
            } else if (steps.compareAndSet(now, now + 1)) {
                drivers.newThread(this::drive).start();
            }
        } else if (now != before) {
            LockSupport.parkNanos(LOOK_NANOS);
        } else {
            watcherSleeps = true;
            if (steps.get() == now) {
                LockSupport.park();
            }
            watcherSleeps = false;
        }
        return now;
    }

    private void drive() {
        driver = Thread.currentThread();
        Turn last = Turn.DONE;
        try {
            while (last == Turn.DONE) {
                last = turn();
            }
        } finally {
            if (last != Turn.RELIEVED) {
                finished = true;
                LockSupport.unpark(watcher);
            }
        }
    }

    /** A method of its own, since the JVM compiles the body of an endless loop only after some 60,000 rounds. */
    private Turn turn() {
        runIo();
        if (isShuttingDown()) {
            ioHandler().prepareToDestroy();
        }
        if (!runErrand()) {
            return Turn.RELIEVED;
        }
        runAllTasks(TASK_NANOS);
        return confirmShutdown() ? Turn.LAST : Turn.DONE;
    }

    /** Returns whether this thread still drives the loop. */
    private boolean runErrand() {
        Runnable due = errand;
        if (due == null) {
            return true;
        }
        errand = null;
        driver = null;
        leftAt = System.nanoTime();
        long away = steps.incrementAndGet();
        if (watcherSleeps) {
            LockSupport.unpark(watcher);
        }
        try {
            due.run();
        } catch (RuntimeException | Error e) {
            LOG.error("An unexpected error between two turns of an event loop", e);
        }
        if (!steps.compareAndSet(away, away + 1)) {
            return false;
        }
        driver = Thread.currentThread();
        return true;
    }
}
