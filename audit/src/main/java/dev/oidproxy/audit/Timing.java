package dev.oidproxy.audit;

/**
 * When a request came and went, in microseconds since 1970.
 *
 * @param seq its place in the proxy's arrival order; numbers are skipped for requests that leave no record
 * @param low the lowest number still in flight, or else the next to be given: no later line has a lower {@code seq}
 * @param replied when the reply came, or when the proxy knew that none would
 */
public record Timing(long seq, long low, long arrived, long replied) {}
