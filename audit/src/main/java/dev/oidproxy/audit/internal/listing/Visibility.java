package dev.oidproxy.audit.internal.listing;

/**
 * When documents appeared to readers: between these two times, in microseconds.
 *
 * @param request is the same for the documents of one request, or of one transaction; 0 if no request is known
 */
public record Visibility(long earliest, long latest, boolean transaction, long request) {}
