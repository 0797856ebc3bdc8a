/** Throwaway MongoDB servers on free loopback ports. */
@NullMarked
package dev.oidproxy.lab.server;

import org.jspecify.annotations.NullMarked;
