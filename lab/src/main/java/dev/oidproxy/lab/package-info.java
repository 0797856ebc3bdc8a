/** What drives a real MongoDB from outside: throwaway servers, compare and the experiments. */
@NullMarked
package dev.oidproxy.lab;

import org.jspecify.annotations.NullMarked;
