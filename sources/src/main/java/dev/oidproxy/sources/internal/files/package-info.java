/** Dumps, exports and lists of ids, as sources. */
@NullMarked
package dev.oidproxy.sources.internal.files;

import org.jspecify.annotations.NullMarked;
