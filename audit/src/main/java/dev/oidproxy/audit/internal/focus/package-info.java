/** What a reading of a log is about, so that it can pass over the rest. Not part of the API. */
@NullMarked
package dev.oidproxy.audit.internal.focus;

import org.jspecify.annotations.NullMarked;
