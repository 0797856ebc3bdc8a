/**
 * Wire messages: frames, sections, compression, checksums, walking BSON and adding {@code _id}.
 *
 * <p>Everything here is a view of a little-endian buffer that holds one message from index 0 to its limit. Views copy
 * nothing and move no position, so they are valid only while the buffer is.
 */
@NullMarked
package dev.oidproxy.codec;

import org.jspecify.annotations.NullMarked;
