package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Event.Poll;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * Where a poll shows its reader to be.
 *
 * @param shift {@linkplain SteadyClock steady time} minus the proxy's
 * @param seenWritten whether the log saw the bound being written
 * @param byOnlyServer whether the bound has the generator that makes the ids left to the server
 * @param reach above all ids that the namespace had got by then
 */
record Position(String proxy, Poll poll, long shift, boolean seenWritten, boolean byOnlyServer, Oid reach) {
    /** An end further ahead is that of a day or an hour that somebody watches, and says nothing of where they stop. */
    private static final long CLOCK_AHEAD_SECONDS = 60;

    long time() {
        return poll.time() + shift;
    }

    Oid bound() {
        return poll.bound();
    }

    boolean isAtDocument() {
        return !Arrival.hasNoGenerator(bound());
    }

    Poll.Query query() {
        return poll.query();
    }

    /** That of the read which took the reader here. */
    Poll.Query previousQuery() {
        return poll.previous() == null ? Poll.Query.UNKNOWN : poll.previous().query();
    }

    /** The upper end of its range, if that can be where the reader means to go on. */
    @Nullable
    Oid end() {
        Oid upper = query().upper();
        boolean future = upper != null
                && Arrival.hasNoGenerator(upper)
                && upper.seconds() > poll.time() / Micros.SECOND + CLOCK_AHEAD_SECONDS;
        return future ? null : upper;
    }

    /** Whether this read and the one before asked for nothing but a range. */
    boolean isPlain() {
        return !poll.filtered() || (isPlain(query()) && (poll.previous() == null || isPlain(previousQuery())));
    }

    /** One less than the limit is a full page: some ask for one more than they show, to know whether more follow. */
    boolean followsShortPage() {
        long limit = previousQuery().limit();
        return limit == query().limit()
                && (limit == 0 || query().skip() - previousQuery().skip() < limit - 1);
    }

    private static boolean isPlain(Poll.Query query) {
        return !query.filtered() && query.skip() == 0;
    }
}
