package dev.oidproxy.proxy.internal.fence;

/**
 * A run as the store last heard of it.
 *
 * @param seen when that was, by the store's clock
 */
public record FleetMember(String name, long seen, long lease, boolean stopped, Standing standing) {
    public enum State {
        LIVE,
        /** Its lease is over, and what it had in flight may not be. */
        SILENT,
        STOPPED,
        /** Silent for so long that it is no longer waited for. */
        LOST;

        /** Whether writes that it has not told of are still to be expected. */
        boolean holdsItsFloor() {
            return this == LIVE || this == SILENT;
        }
    }

    State stateAt(long now, long transactionLimit) {
        if (stopped) {
            return State.STOPPED;
        }
        if (now < seen + lease) {
            return State.LIVE;
        }
        return now < seen + lease + standing.inFlightMillis(transactionLimit) ? State.SILENT : State.LOST;
    }
}
