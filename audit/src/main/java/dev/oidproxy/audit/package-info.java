/** Records, the log, analysis and reports. */
@NullMarked
package dev.oidproxy.audit;

import org.jspecify.annotations.NullMarked;
