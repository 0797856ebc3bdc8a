package dev.oidproxy.proxy.internal.fleet;

/**
 * Who a run is.
 *
 * @param run as its audit log names it
 * @param address its machine and its listening port
 */
public record Identity(String run, String address, String version) {}
