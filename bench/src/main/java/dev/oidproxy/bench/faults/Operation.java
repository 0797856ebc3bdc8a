package dev.oidproxy.bench.faults;

/**
 * One call that a client made, with all of the driver's retries, and what the client was told. A collection has one
 * writer, which does one thing at a time.
 *
 * @param number is in each of its documents, beside the document's position
 * @param acknowledged how many of its documents, from the first, were acknowledged by a majority
 */
record Operation(long number, String collection, int acknowledged, Period period) {}
