package dev.oidproxy.objectid;

/**
 * Ids reserved together, with consecutive counters.
 *
 * @param carries whether the ids after a counter wrap belong to the next second
 */
public record IdBlock(Oid first, int count, boolean carries) {
    public Oid get(int index) {
        return new Oid(seconds(index), tail(index));
    }

    /** With {@link #tail}, gives an id without allocating one. */
    public long seconds(int index) {
        return carries && first.counter() + index > Oid.MAX_COUNTER ? first.seconds() + 1 : first.seconds();
    }

    public long tail(int index) {
        return (first.tail() & ~Oid.MAX_COUNTER) | ((first.counter() + index) & Oid.MAX_COUNTER);
    }
}
