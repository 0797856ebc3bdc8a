/** The tour and the experiments. Each is a record of what one run measured, and prints itself. */
@NullMarked
package dev.oidproxy.lab.demo;

import org.jspecify.annotations.NullMarked;
