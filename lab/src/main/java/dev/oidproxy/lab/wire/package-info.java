/** Wire messages made and read with the bson library, sharing no code with the proxy that they test. */
@NullMarked
package dev.oidproxy.lab.wire;

import org.jspecify.annotations.NullMarked;
