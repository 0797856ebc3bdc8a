package dev.oidproxy.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.function.IORunnable;

/** The exit statuses, on which scripts rely. */
final class Exit {
    static final int OK = 0;
    /** Findings under {@code --fail-on}, differences, or an id that was not found. */
    static final int FOUND = 1;

    static final int USAGE = 2;
    static final int COULD_NOT_RUN = 3;

    private Exit() {}

    /** Prints a result and gives its status, which stands even if the reader stops early, as {@code | head} does. */
    static int after(IORunnable print, int status) throws IOException {
        try {
            print.run();
        } catch (UncheckedIOException e) {
            if (!(e.getCause() instanceof StandardOutput.Closed)) {
                throw e;
            }
        }
        return status;
    }
}
