package dev.oidproxy.audit;

/**
 * What ties a write to its retries, or to the other statements of its transaction.
 *
 * @param hash of the {@code lsid}; the same in every proxy
 * @param transaction true inside a transaction, false for a retryable write
 */
public record Session(long hash, long txnNumber, boolean transaction) {}
