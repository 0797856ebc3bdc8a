/** The documents of any source in one shape, for the commands that list them. */
@NullMarked
package dev.oidproxy.audit.internal.listing;

import org.jspecify.annotations.NullMarked;
