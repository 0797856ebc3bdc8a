package dev.oidproxy.proxy.internal.assign;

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
public record Assignment(
        @Nullable IdBlock ids,
        Map<String, Reason> skipped,
        @Nullable Reason obstacle,
        RetryIds.@Nullable FirstTry firstTry) {

    public static final Assignment NOT_NEEDED = new Assignment(null, Map.of(), null, null);

    public static Assignment none(Reason obstacle) {
        return new Assignment(null, Map.of(), obstacle, null);
    }

    public static boolean lacksId(Span span) {
        return span.kind() == Span.Kind.MISSING || span.kind() == Span.Kind.MISSING_AND_FULL;
    }

    /** For a retryable write whose reply may not say that an earlier try, with other ids, did the work. */
    public Assignment withSilentRetries() {
        RetryIds.FirstTry shared = firstTry == null ? new RetryIds.FirstTry() : firstTry;
        shared.silence();
        return new Assignment(ids, skipped, obstacle, shared);
    }

    public boolean hasSilentRetries() {
        return firstTry != null && firstTry.isSilent();
    }

    /** Asked when a reply says that an earlier try did some of the work. */
    public boolean firstTryHadTheseIds() {
        return firstTry != null && firstTry.hadTheseIds();
    }

    /** This try wrote nothing, so it cannot be the earlier try of which a later reply speaks. */
    public void wasRefused() {
        if (firstTry != null) {
            firstTry.refused();
        }
    }

    public boolean isRepeated() {
        return firstTry != null && firstTry.isRepeated();
    }

    /** For a span that lacks ids: why it was left so, or null if it got them. */
    public @Nullable Reason untouched(Span span) {
        Reason reason = skipped.getOrDefault(span.namespace(), obstacle);
        return reason == null && span.kind() == Span.Kind.MISSING_AND_FULL ? Reason.DOCUMENT_TOO_LARGE : reason;
    }
}
