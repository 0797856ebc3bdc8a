/** Turns requests and their replies into events, and hands them to listeners. It needs no socket. */
@NullMarked
package dev.oidproxy.proxy.internal.events;

import org.jspecify.annotations.NullMarked;
