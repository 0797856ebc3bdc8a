package dev.oidproxy.sources.internal.live;

import java.time.Instant;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** A deployment's record of its writes, in the order of their commits, that the user has been found able to read. */
interface History {
    /**
     * What was read, before it is narrowed to the period that was asked for.
     *
     * @param from null if it is not known
     */
    record Extent(@Nullable Instant from, Instant to, List<String> blindSpots) {}

    /** When it begins, if earlier writes have rolled off. It may be null too if the period asked for is all there. */
    @Nullable
    Instant rolledOffBefore();

    /** Ends by itself, at the moment at which the deployment was first asked. */
    Extent read(Inserts inserts, DoubleConsumer progress);
}
