/** Works out which documents each reader by {@code _id} went past. */
@NullMarked
package dev.oidproxy.audit.internal.reader;

import org.jspecify.annotations.NullMarked;
