/** The 12 bytes: layouts, text forms, generators and collision odds. */
@NullMarked
package dev.oidproxy.objectid;

import org.jspecify.annotations.NullMarked;
