/** The same work done directly and through a proxy, and the differences: for {@code compare} and the parity tests. */
@NullMarked
package dev.oidproxy.lab.compare;

import org.jspecify.annotations.NullMarked;
