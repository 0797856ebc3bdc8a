/** Typed settings from flags, the environment and YAML. */
@NullMarked
package dev.oidproxy.config;

import org.jspecify.annotations.NullMarked;
