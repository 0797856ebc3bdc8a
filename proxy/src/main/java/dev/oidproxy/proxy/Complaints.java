package dev.oidproxy.proxy;

import dev.oidproxy.audit.Text;
import dev.oidproxy.codec.UnreadableException;
import dev.oidproxy.config.SettingsException;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Log lines that peers can cause at will, and that must therefore not flood the log. */
final class Complaints {
    private static final Logger LOG = LoggerFactory.getLogger(Complaints.class);
    private static final int LINES_PER_SECOND = 10;

    private final InstantSource clock;
    private long second;
    private int lines;
    private long skipped;

    Complaints(InstantSource clock) {
        this.clock = clock;
    }

    synchronized void about(String action, Throwable cause) {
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
            LOG.warn("{}: {}{}", action, describe(cause), more);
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

    static String describe(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !(cause instanceof IOException)) {
            cause = cause.getCause();
        }
        if (cause instanceof NotSslRecordException) {
            // Netty's own text quotes the bytes, which may be a document or a login.
            return "it does not speak TLS";
        }
        String text =
                Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        // The native transports put the system call and its error number first. Callers end the sentence.
        return Text.printable(text.replaceAll("^\\w+\\(\\.\\.\\) failed[^:]*: |\\.$", ""));
    }
}
