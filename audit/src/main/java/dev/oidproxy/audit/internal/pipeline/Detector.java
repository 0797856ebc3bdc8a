package dev.oidproxy.audit.internal.pipeline;

import java.util.List;

/**
 * Watches settled events and raises findings. {@link #ids} gets the ObjectIds of every source, those of a write just
 * before the write itself. A detector is registered with its {@code Finding.Kind}.
 */
public interface Detector extends EventSink {
    /** Draws the conclusions that had to wait for the end of the input. */
    default void finish() {}

    /** A sentence for each of its tables that was too small. */
    default List<String> limitsReached() {
        return List.of();
    }
}
