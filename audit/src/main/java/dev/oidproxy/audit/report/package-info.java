/** Reviews a log or a list of ids, and writes the result for a terminal, a script or a browser. */
@NullMarked
package dev.oidproxy.audit.report;

import org.jspecify.annotations.NullMarked;
