package dev.oidproxy.codec.internal;

/**
 * A read of a range of ObjectIds, or of a collection in the order of its ids. It refers to no buffer.
 *
 * @param range holds every ObjectId that the read can return
 * @param limit 0 if it has none
 * @param filtered whether anything but the range, the skip and the limit may keep documents from the reader
 * @param writes whether it is a pipeline that ends in {@code $out} or {@code $merge}
 * @param snapshotSecond of the cluster time at which it asks to read, else 0
 */
public record IdRead(
        String namespace,
        IdInterval range,
        Order order,
        long skip,
        long limit,
        boolean filtered,
        boolean tailable,
        boolean writes,
        Isolation isolation,
        long snapshotSecond)
        implements Read {

    public enum Order {
        ASCENDING,
        DESCENDING,
        UNSORTED,
        /** Sorted by something other than {@code _id}. */
        OTHER
    }

    public enum Isolation {
        LOCAL,
        MAJORITY,
        SNAPSHOT,
        TRANSACTION
    }
}
