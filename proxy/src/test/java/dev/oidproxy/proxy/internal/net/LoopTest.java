package dev.oidproxy.proxy.internal.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LoopTest {
    private final Transport transport = Transport.start(1, Duration.ofMinutes(2));
    private final EventLoop loop = transport.loops().next();
    private final CompletableFuture<Void> mended = new CompletableFuture<>();

    @AfterEach
    void stop() {
        mended.complete(null);
        transport.loops().shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private Thread hangAnErrand() {
        CompletableFuture<Thread> hung = new CompletableFuture<>();
        loop.execute(() -> Loop.afterTurn(() -> {
            hung.complete(Thread.currentThread());
            mended.join();
        }));
        return hung.join();
    }

    @Test
    void onlyTheLoopMayLeaveAnErrandAndItRunsOutsideTheLoop() {
        assertThat(Loop.afterTurn(() -> {})).isFalse();
        CompletableFuture<Boolean> inLoop = new CompletableFuture<>();
        loop.execute(() -> Loop.afterTurn(() -> inLoop.complete(loop.inEventLoop())));
        assertThat(inLoop.join()).isFalse();
    }

    @Test
    void theLoopGoesOnWithoutAThreadThatHangsWhichThenEnds() throws InterruptedException {
        Thread first = hangAnErrand();
        Thread second = hangAnErrand();
        assertThat(CompletableFuture.supplyAsync(Thread::currentThread, loop).join())
                .isNotIn(first, second);

        mended.complete(null);
        first.join();
        second.join();
        assertThat(CompletableFuture.supplyAsync(loop::inEventLoop, loop).join())
                .isTrue();
    }

    @Test
    void itShutsDownWhileAnErrandHangs() {
        Thread hung = hangAnErrand();
        transport.loops().shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
        assertThat(hung.isAlive()).isTrue();
    }

    /** The errands last from nothing to three looks of the watcher, so that some end just as it steps in. */
    @Test
    void noTaskIsLostOrRunsBesideAnotherAcrossTakeOvers() throws InterruptedException {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger overlaps = new AtomicInteger();
        for (int i = 0; i < 60; i++) {
            long nanos = i * 500_000L;
            CountDownLatch done = new CountDownLatch(21);
            Runnable task = () -> {
                overlaps.addAndGet(inside.getAndIncrement());
                LockSupport.parkNanos(100_000);
                inside.decrementAndGet();
                done.countDown();
            };
            loop.execute(() -> Loop.afterTurn(() -> {
                LockSupport.parkNanos(nanos);
                loop.execute(task);
            }));
            for (int millis = 0; millis < 20; millis++) {
                loop.schedule(task, millis, TimeUnit.MILLISECONDS);
            }
            done.await();
        }
        assertThat(overlaps).hasValue(0);
    }
}
