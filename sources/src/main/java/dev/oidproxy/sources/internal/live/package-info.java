/** The inserts that a running deployment remembers, as events. */
@NullMarked
package dev.oidproxy.sources.internal.live;

import org.jspecify.annotations.NullMarked;
