package dev.oidproxy.codec;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * A changed message, not yet written, so that the caller can own the memory.
 *
 * @param writer fills a little-endian buffer whose limit is {@code length}
 */
public record Edit(int length, Consumer<ByteBuffer> writer) {}
