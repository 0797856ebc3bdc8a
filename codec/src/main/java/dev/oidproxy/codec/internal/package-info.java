/** Which {@code _id} range a read covers, and how to narrow it. The log and the fence share this one reading. */
@NullMarked
package dev.oidproxy.codec.internal;

import org.jspecify.annotations.NullMarked;
