/** The members of the deployment, and the port that stands for each. */
@NullMarked
package dev.oidproxy.proxy.internal.topology;

import org.jspecify.annotations.NullMarked;
