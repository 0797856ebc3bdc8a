package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoConnectionPoolClearedException;
import com.mongodb.MongoException;
import com.mongodb.MongoInterruptedException;
import com.mongodb.MongoNodeIsRecoveringException;
import com.mongodb.MongoNotPrimaryException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;

/** Waits out an election or a restart. It gives up when failures have gone on for a minute with no progress between. */
final class Retries {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int PAUSE_MILLIS = 250;

    /**
     * A host that is unreachable, shutting down or no longer primary, as mongos and cursors report it; a cursor or plan
     * that was killed or overtaken; stale routing; and a majority that cannot be read yet.
     */
    private static final Set<Integer> PASSING = Set.of(
            6, 7, 43, 63, 89, 91, 133, 134, 136, 150, 175, 189, 234, 237, 262, 9001, 10107, 11600, 11602, 13388, 13435,
            13436);

    private boolean failing;
    private long since;

    static boolean mayPass(MongoException failure) {
        return failure instanceof MongoSocketException
                || failure instanceof MongoTimeoutException
                || failure instanceof MongoConnectionPoolClearedException
                || failure instanceof MongoNotPrimaryException
                || failure instanceof MongoNodeIsRecoveringException
                || PASSING.contains(failure.getCode());
    }

    static <T> T get(Supplier<T> step) {
        Retries retries = new Retries();
        while (true) {
            try {
                return step.get();
            } catch (MongoException e) {
                retries.after(e);
            }
        }
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new MongoInterruptedException("reading was interrupted", e);
        }
    }

    void progressed() {
        failing = false;
    }

    /** Returns when it is time for the next try, or throws the failure. */
    void after(MongoException failure) {
        if (!failing) {
            failing = true;
            since = System.nanoTime();
        }
        if (!mayPass(failure) || System.nanoTime() - since > PATIENCE.toNanos()) {
            throw failure;
        }
        pause(PAUSE_MILLIS);
    }
}
