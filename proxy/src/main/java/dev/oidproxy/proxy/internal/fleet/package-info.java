/**
 * Proxies that act as one, through a MongoDB database that they share. It is the only part of the proxy that uses the
 * driver, always on threads of its own. Times are milliseconds by the store's clock.
 */
@NullMarked
package dev.oidproxy.proxy.internal.fleet;

import org.jspecify.annotations.NullMarked;
