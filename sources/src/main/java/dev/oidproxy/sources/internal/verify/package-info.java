/** Checks a proxy's log against the database. */
@NullMarked
package dev.oidproxy.sources.internal.verify;

import org.jspecify.annotations.NullMarked;
