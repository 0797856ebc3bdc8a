package dev.oidproxy.audit;

/**
 * An event and where it happened.
 *
 * @param proxy the proxy process that logged it, as its {@link Event.Start} names it
 */
public record Entry(String proxy, Event event) {}
