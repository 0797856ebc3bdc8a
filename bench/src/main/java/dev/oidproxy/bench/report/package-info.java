/** Measures how fast {@code report} reads a log. */
@NullMarked
package dev.oidproxy.bench.report;

import org.jspecify.annotations.NullMarked;
