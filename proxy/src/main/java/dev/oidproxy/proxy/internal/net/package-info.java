/** Sockets, messages and memory. It knows no command: a {@code RequestHandler} decides what happens to each. */
@NullMarked
package dev.oidproxy.proxy.internal.net;

import org.jspecify.annotations.NullMarked;
