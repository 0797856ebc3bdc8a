/** Which documents a reader may have lost, which a copy lacks and why, and getting them back. */
@NullMarked
package dev.oidproxy.sources.internal.recover;

import org.jspecify.annotations.NullMarked;
