package dev.oidproxy.proxy.internal.diagnostics;

import dev.oidproxy.codec.UnreadableException;
import dev.oidproxy.config.SettingsException;
import java.io.IOException;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Log lines that peers can cause at will, and that must therefore not flood the log. */
public final class PeerWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(PeerWarnings.class);
    private static final int LINES_PER_SECOND = 10;

    private final InstantSource clock;
    private long second;
    private int lines;
    private long skipped;

    public PeerWarnings(InstantSource clock) {
        this.clock = clock;
    }

    public synchronized void about(String action, Throwable cause) {
        long now = clock.instant().getEpochSecond();
        if (now != second) {
            second = now;
            lines = 0;
        }
        if (lines++ >= LINES_PER_SECOND) {
            skipped++;
            return;
        }
        String more = skipped == 0 ? "" : " (" + skipped + " earlier lines of this kind were left out)";
        skipped = 0;
        if (isExpected(cause)) {
            LOG.warn("{}: {}{}", action, Failures.describe(cause), more);
        } else {
            LOG.error("{} after an unexpected error{}", action, more, cause);
        }
    }

    private static boolean isExpected(Throwable cause) {
        return cause instanceof ProtocolException
                || cause instanceof UnreadableException
                || cause instanceof SettingsException
                || cause instanceof IOException
                || (cause.getCause() != null && isExpected(cause.getCause()));
    }
}
