/** Finds the ids in a text: a list, an export, what a shell printed, or a table. */
@NullMarked
package dev.oidproxy.audit.internal.lists;

import org.jspecify.annotations.NullMarked;
