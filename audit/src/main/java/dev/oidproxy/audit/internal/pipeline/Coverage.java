package dev.oidproxy.audit.internal.pipeline;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source looked at, so that no result claims more.
 *
 * @param name the deployment or the file, with no password
 * @param from the start of the period that it covers; null if it has no such limit, or none is known
 * @param to likewise the end
 * @param blindSpots a sentence for each thing that it cannot show
 */
public record Coverage(
        Kind kind,
        String name,
        @Nullable Instant from,
        @Nullable Instant to,
        List<String> blindSpots) {
    public enum Kind {
        LOG("the audit log"),
        OPLOG("the oplog"),
        CHANGE_STREAM("a change stream"),
        SCAN("a scan of the collections"),
        FILE("a file");

        private final String phrase;

        Kind(String phrase) {
            this.phrase = phrase;
        }

        public String phrase() {
            return phrase;
        }
    }
}
