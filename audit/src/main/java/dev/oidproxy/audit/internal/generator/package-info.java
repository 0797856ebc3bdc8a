/** Works out from ids what a generator's counter and clock did. It raises no findings. */
@NullMarked
package dev.oidproxy.audit.internal.generator;

import org.jspecify.annotations.NullMarked;
