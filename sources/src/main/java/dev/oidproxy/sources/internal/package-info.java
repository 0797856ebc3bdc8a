/** A live database, a dump or an export, as events. Not part of the API. */
@NullMarked
package dev.oidproxy.sources.internal;

import org.jspecify.annotations.NullMarked;
