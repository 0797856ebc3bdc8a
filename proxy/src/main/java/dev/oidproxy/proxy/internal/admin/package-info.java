/** Metrics and health checks. */
@NullMarked
package dev.oidproxy.proxy.internal.admin;

import org.jspecify.annotations.NullMarked;
