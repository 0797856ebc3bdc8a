/** The commands that findings advise. */
@NullMarked
package dev.oidproxy.audit.internal.advice;

import org.jspecify.annotations.NullMarked;
