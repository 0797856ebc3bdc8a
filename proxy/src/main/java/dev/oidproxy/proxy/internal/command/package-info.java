/** What the proxy does with each command. This is where the other packages meet. */
@NullMarked
package dev.oidproxy.proxy.internal.command;

import org.jspecify.annotations.NullMarked;
