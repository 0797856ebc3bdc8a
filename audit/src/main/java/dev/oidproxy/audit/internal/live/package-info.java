/** What a running proxy shows of its analysis. */
@NullMarked
package dev.oidproxy.audit.internal.live;

import org.jspecify.annotations.NullMarked;
