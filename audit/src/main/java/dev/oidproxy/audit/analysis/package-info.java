/** Turns audit events into findings and totals. The running proxy and {@code report} both use it. */
@NullMarked
package dev.oidproxy.audit.analysis;

import org.jspecify.annotations.NullMarked;
