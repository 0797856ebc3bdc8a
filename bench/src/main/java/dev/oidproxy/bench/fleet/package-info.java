/**
 * The fleet's fault campaign: it breaks three proxies in turn, and checks from outside that no reader loses a document.
 *
 * <pre>
 * writers, readers -> HAProxy -> three proxies -> replica set
 *                                each proxy -> its own relay -> the same set, as the fleet's store
 * </pre>
 */
@NullMarked
package dev.oidproxy.bench.fleet;

import org.jspecify.annotations.NullMarked;
