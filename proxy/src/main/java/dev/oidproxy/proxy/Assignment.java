package dev.oidproxy.proxy;

import dev.oidproxy.audit.Reason;
import dev.oidproxy.codec.Span;
import dev.oidproxy.objectid.IdBlock;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which documents of a write got an id from the proxy, and why the others that lack one did not.
 *
 * @param skipped namespaces that get no ids
 * @param obstacle why no document got one
 * @param firstTry shared by all tries of a retryable write
 */
record Assignment(
        @Nullable IdBlock ids,
        Map<String, Reason> skipped,
        @Nullable Reason obstacle,
        Retries.@Nullable FirstTry firstTry) {

    static final Assignment NOT_NEEDED = new Assignment(null, Map.of(), null, null);

    static Assignment none(Reason obstacle) {
        return new Assignment(null, Map.of(), obstacle, null);
    }

    static boolean lacksId(Span span) {
        return span.kind() == Span.Kind.MISSING || span.kind() == Span.Kind.MISSING_AND_FULL;
    }

    boolean isRepeated() {
        return firstTry != null && firstTry.isRepeated();
    }

    /** For a span that lacks ids: why it was left so, or null if it got them. */
    @Nullable
    Reason untouched(Span span) {
        Reason reason = skipped.getOrDefault(span.namespace(), obstacle);
        return reason == null && span.kind() == Span.Kind.MISSING_AND_FULL ? Reason.DOCUMENT_TOO_LARGE : reason;
    }
}
