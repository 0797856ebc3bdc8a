/** Which documents get an id from the proxy, and which id. */
@NullMarked
package dev.oidproxy.proxy.internal.assign;

import org.jspecify.annotations.NullMarked;
