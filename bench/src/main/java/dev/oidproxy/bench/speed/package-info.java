/** What the proxy costs, beside a direct connection and HAProxy. */
@NullMarked
package dev.oidproxy.bench.speed;

import org.jspecify.annotations.NullMarked;
