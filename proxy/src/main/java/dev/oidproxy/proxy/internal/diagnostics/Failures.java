package dev.oidproxy.proxy.internal.diagnostics;

import dev.oidproxy.audit.Text;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.util.Objects;

/** Puts a failure into words that quote nothing a peer sent. */
public final class Failures {
    private Failures() {}

    public static String describe(Throwable failure) {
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
