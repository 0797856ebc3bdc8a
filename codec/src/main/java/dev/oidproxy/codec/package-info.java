/** Wire messages: frames, sections, compression, checksums, walking BSON and adding _id. */
@NullMarked
package dev.oidproxy.codec;

import org.jspecify.annotations.NullMarked;
