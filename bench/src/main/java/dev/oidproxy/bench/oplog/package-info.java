/** Times {@code report} and {@code verify} on a database against the driver alone. */
@NullMarked
package dev.oidproxy.bench.oplog;

import org.jspecify.annotations.NullMarked;
