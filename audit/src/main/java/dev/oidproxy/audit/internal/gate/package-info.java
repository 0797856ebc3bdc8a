/** Which findings fail a build. */
@NullMarked
package dev.oidproxy.audit.internal.gate;

import org.jspecify.annotations.NullMarked;
