package dev.oidproxy.bench.faults;

/**
 * The open log file was deleted, and put back later as it was at that moment.
 *
 * @param period until the log went on in another file
 * @param lines how many the proxy wrote to the file after it was gone, which the log therefore lacks
 */
record Removal(Period period, long lines) {}
