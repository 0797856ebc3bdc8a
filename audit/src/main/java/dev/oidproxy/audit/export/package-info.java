/** The log as one row for each document. */
@NullMarked
package dev.oidproxy.audit.export;

import org.jspecify.annotations.NullMarked;
