package dev.oidproxy.audit;

import org.jspecify.annotations.Nullable;

/**
 * How a write lay on the wire, which differs between drivers.
 *
 * @param inline whether its statements were an array in the body, not a document sequence
 * @param idAt where {@code _id} stood in the first inserted document that had one
 */
public record Layout(boolean inline, @Nullable Position idAt) {
    public enum Position {
        FIRST,
        MIDDLE,
        LAST
    }
}
