package dev.oidproxy.audit.internal.pipeline;

import dev.oidproxy.audit.IdType;

/**
 * Stored documents whose {@code _id} is not an ObjectId, and of which no request is known.
 *
 * @param time of their commit, in microseconds; it means nothing unless they are {@code timed}
 */
public record OtherIds(String ns, IdType type, int count, long time, boolean timed) {}
