/** The audit log: writing it, and reading it back in arrival order with final outcomes. */
@NullMarked
package dev.oidproxy.audit.log;

import org.jspecify.annotations.NullMarked;
