/** Takes events from any source, settles them, and hands them on. */
@NullMarked
package dev.oidproxy.audit.internal.pipeline;

import org.jspecify.annotations.NullMarked;
