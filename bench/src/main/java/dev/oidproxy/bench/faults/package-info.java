/**
 * The fault campaign: it breaks things under a running proxy, then checks clients, database and log against each other.
 *
 * <pre>
 * writers -> relay -> proxy -> relay -> replica set
 * </pre>
 */
@NullMarked
package dev.oidproxy.bench.faults;

import org.jspecify.annotations.NullMarked;
