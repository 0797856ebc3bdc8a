/** Failures as sentences, and log lines that no peer can flood the log with. */
@NullMarked
package dev.oidproxy.proxy.internal.diagnostics;

import org.jspecify.annotations.NullMarked;
