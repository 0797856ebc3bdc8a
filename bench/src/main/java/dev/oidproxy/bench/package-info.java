/** Benchmarks; not shipped. */
@NullMarked
package dev.oidproxy.bench;

import org.jspecify.annotations.NullMarked;
