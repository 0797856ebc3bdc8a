/**
 * Keeps readers that go by {@code _id} behind the writes in flight: wait, then cut. It only decides, and so needs no
 * socket. Seconds are those of ids; other times are in milliseconds.
 */
@NullMarked
package dev.oidproxy.proxy.internal.fence;

import org.jspecify.annotations.NullMarked;
