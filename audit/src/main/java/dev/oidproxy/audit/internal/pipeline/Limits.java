package dev.oidproxy.audit.internal.pipeline;

/**
 * The size of every table, and so the window within which faults are found.
 *
 * @param generators tracked at once, and as many again that were seen only once; the longest idle is forgotten
 * @param blocks of 64 counter values remembered for duplicates and clones; between this and twice as many are held
 * @param namespaces tracked apart; further ones share a row that has no order
 * @param insertions recent runs of ids kept for the readers' next polls; the oldest is dropped
 * @param readers tracked at once; the longest idle is forgotten
 * @param passes positions kept for each reader; the older half is merged into one
 * @param held runs of ids that wait for a commit or a retry; the oldest then stand as they were logged
 */
public record Limits(int generators, int blocks, int namespaces, int insertions, int readers, int passes, int held) {
    public static final Limits LIVE = new Limits(1024, 1 << 14, 1024, 8192, 64, 256, 8192);
    public static final Limits REPORT = new Limits(10_000, 1 << 19, 10_000, 100_000, 256, 2048, 100_000);
}
