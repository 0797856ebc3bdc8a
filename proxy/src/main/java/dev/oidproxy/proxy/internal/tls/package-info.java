/** TLS towards clients and towards servers. */
@NullMarked
package dev.oidproxy.proxy.internal.tls;

import org.jspecify.annotations.NullMarked;
