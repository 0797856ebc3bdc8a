package dev.oidproxy.lab.compare;

import java.io.IOException;

/** The comparison could not be made. The message is meant for the user. */
final class CompareException extends IOException {
    private static final long serialVersionUID = 1L;

    CompareException(String message) {
        super(message);
    }

    CompareException(String message, Throwable cause) {
        super(message, cause);
    }
}
