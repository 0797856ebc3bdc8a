package dev.oidproxy.objectid;

/** How a generator fills the bytes after the time. */
public enum IdScheme {
    /** As drivers do: random generator bytes, and a counter that wraps to zero within the second. */
    STANDARD,
    /** Random generator bytes, and a counter that carries into the seconds, so every id is above the last. */
    MONOTONIC,
    /** The older layout: three bytes of the host name's MD5 and the low two bytes of the process id. */
    LEGACY
}
