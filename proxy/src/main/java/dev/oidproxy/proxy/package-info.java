/** The Netty server. */
@NullMarked
package dev.oidproxy.proxy;

import org.jspecify.annotations.NullMarked;
