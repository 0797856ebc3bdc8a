/** What the lab needs from the commands. */
@NullMarked
package dev.oidproxy.lab.internal;

import org.jspecify.annotations.NullMarked;
