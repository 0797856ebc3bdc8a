package dev.oidproxy.audit.analysis;

/**
 * The size of every table, and so the window within which faults are found.
 *
 * @param generators tracked at once, and as many again that were seen only once; the longest idle is forgotten
 * @param blocks of 64 counter values remembered for duplicates and clones; between this and twice as many are held
 * @param namespaces tracked apart; further ones share a row that has no order
 * @param landings recent runs of ids kept for the readers' next polls; the oldest is dropped
 * @param readers tracked at once; the longest idle is forgotten
 * @param passes positions kept for each reader; the older half is merged into one
 */
record Limits(int generators, int blocks, int namespaces, int landings, int readers, int passes) {
    static final Limits LIVE = new Limits(1024, 1 << 14, 1024, 8192, 64, 256);
    static final Limits REPORT = new Limits(10_000, 1 << 19, 10_000, 100_000, 256, 2048);
}
