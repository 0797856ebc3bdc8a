package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails any test class of this module that leaks a buffer. JUnit finds it through the service loader. */
public final class LeakCheck implements AfterAllCallback {
    private static final String CANARY = "a buffer leaked on purpose";
    private static final List<String> LEAKS = new CopyOnWriteArrayList<>();

    static {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(new Recording());
    }

    /** A leak of its own shows when the collector and the detector have caught up, and that they work at all. */
    @Override
    public void afterAll(ExtensionContext context) {
        // The detector reports each distinct trace only once.
        String canary = CANARY + " at " + System.nanoTime();
        ByteBufAllocator.DEFAULT.directBuffer(1).touch(canary);
        await().pollInSameThread().pollInterval(Duration.ofMillis(20)).until(() -> {
            System.gc();
            ByteBufAllocator.DEFAULT.directBuffer(1).release();
            return LEAKS.stream().anyMatch(leak -> leak.contains(canary));
        });
        List<String> leaks = new ArrayList<>(LEAKS);
        LEAKS.removeAll(leaks);
        assertThat(leaks)
                .filteredOn(leak -> !leak.contains(CANARY))
                .as("leaked buffers")
                .isEmpty();
    }

    private static final class Recording extends ResourceLeakDetectorFactory {
        @Override
        @SuppressWarnings("deprecation")
        public <T> ResourceLeakDetector<T> newResourceLeakDetector(Class<T> type, int interval, long maxActive) {
            return new ResourceLeakDetector<>(type, interval) {
                @Override
                protected boolean needReport() {
                    return true;
                }

                @Override
                protected void reportTracedLeak(String resource, String trace) {
                    LEAKS.add(trace);
                }

                @Override
                protected void reportUntracedLeak(String resource) {
                    LEAKS.add(resource);
                }
            };
        }
    }
}
