/** Jazzer's targets. Each takes any bytes, and throws if a reader crashes on them or breaks one of its promises. */
@NullMarked
package dev.oidproxy.bench.fuzz;

import org.jspecify.annotations.NullMarked;
