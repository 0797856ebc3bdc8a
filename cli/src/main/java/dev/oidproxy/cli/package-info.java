/** The commands. */
@NullMarked
package dev.oidproxy.cli;

import org.jspecify.annotations.NullMarked;
