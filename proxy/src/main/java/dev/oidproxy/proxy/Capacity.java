package dev.oidproxy.proxy;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.proxy.internal.diagnostics.Descriptors;
import io.netty.util.internal.PlatformDependent;
import java.lang.management.ManagementFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the process may use. The limits in the settings are lowered to fit it, since running out would lose records.
 *
 * @param memory of the machine, or of the container if that has a limit
 */
record Capacity(long heap, long direct, long memory, long descriptors) {
    private static final Logger LOG = LoggerFactory.getLogger(Capacity.class);
    private static final long MB = 1 << 20;
    private static final long LEAST_BUFFERED = 16 * MB;

    /** The live analysis, and one largest batch, which may be in hand whatever the limit is. */
    private static final long OTHER_HEAP = 48 * MB;

    private static final long OTHER_DIRECT = 32 * MB;

    /** The JVM's own code and tables, and the two above. */
    private static final long OTHER_MEMORY = 128 * MB;

    /** Listeners, the log's files, and the proxy's own connections. */
    private static final int OTHER_DESCRIPTORS = 128;

    static Capacity ofThisProcess() {
        long heap = Runtime.getRuntime().maxMemory();
        long direct = PlatformDependent.maxDirectMemory();
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
                ? new Capacity(heap, direct, system.getTotalMemorySize(), system.getMaxFileDescriptorCount())
                : new Capacity(heap, direct, Long.MAX_VALUE, Long.MAX_VALUE);
    }

    /** A buffered byte may be on the heap or off it, so each must have room for all. Warns if that is less than asked. */
    long buffered(Settings.Limits limits) {
        long fits = limits.maxBuffered();
        String scarce = null;
        if (heap - OTHER_HEAP < fits) {
            fits = heap - OTHER_HEAP;
            scarce = "the heap is " + heap / MB + " MB; raise -Xmx in OIDPROXY_JAVA_OPTS";
        }
        if (fits < LEAST_BUFFERED / 2) {
            throw new SettingsException(scarce + " to 64m or more");
        }
        if (direct - OTHER_DIRECT < fits) {
            fits = direct - OTHER_DIRECT;
            scarce = "direct memory is " + direct / MB + " MB; raise -XX:MaxDirectMemorySize in OIDPROXY_JAVA_OPTS";
        }
        if (memory - OTHER_MEMORY < fits) {
            fits = memory - OTHER_MEMORY;
            scarce = "the process may use " + memory / MB + " MB in all; raise its container's limit";
        }
        fits = Math.max(fits, LEAST_BUFFERED);
        if (fits < limits.maxBuffered()) {
            LOG.warn(
                    "max-buffered is lowered to {} MB, so large writes wait for each other sooner: {}",
                    fits / MB,
                    scarce);
        }
        return fits;
    }

    /** Each has two descriptors. Warns if that is a tenth fewer than asked, or more. */
    int connections(Settings.Limits limits) {
        int fit = (int) Math.min(Math.max((descriptors - OTHER_DESCRIPTORS) / 2, 1), limits.maxConnections());
        if (fit <= limits.maxConnections() * 0.9) {
            LOG.warn(
                    "the limit on open files is {}, which leaves room for {} connections, and max-connections is {}."
                            + " {} to {}.",
                    descriptors,
                    fit,
                    limits.maxConnections(),
                    Descriptors.WAY_OUT,
                    2L * limits.maxConnections() + OTHER_DESCRIPTORS);
        }
        return fit;
    }
}
