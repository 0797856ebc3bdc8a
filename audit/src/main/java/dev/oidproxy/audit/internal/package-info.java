/** What other modules share with this one. Not part of the API. */
@NullMarked
package dev.oidproxy.audit.internal;

import org.jspecify.annotations.NullMarked;
