/** Reads the PEM files that settings and connection strings name. Not part of the API. */
@NullMarked
package dev.oidproxy.config.internal;

import org.jspecify.annotations.NullMarked;
