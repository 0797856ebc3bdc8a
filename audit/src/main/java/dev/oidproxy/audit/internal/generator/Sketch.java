package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.objectid.Oid;
import java.util.List;

/**
 * What one member of a fleet tells the others of one generator.
 *
 * @param lappedAt the second up to which its ids may be from an earlier lap, by what that member saw; else 0
 * @param low with {@code width}, the stretch of counter values that holds all its recent ids
 * @param found what that member concluded from the sketches of others
 */
public record Sketch(long generator, long lappedAt, int low, int width, Sign found, List<Sample> samples) {
    /** The order of the constants is part of {@link Digest}'s format. */
    public enum Sign {
        NONE,
        /** One counter value in two seconds, with no lap between. */
        SAME_COUNTER,
        /** Two counters, far apart, that ran through the same seconds. */
        TWO_COUNTERS
    }

    /** The order of the constants is part of {@link Digest}'s format. */
    public enum Role {
        /** Among the first that the member saw, however long ago. */
        FIRST,
        /** Recent, dated about when it arrived, and from a clock that was not going over its seconds again. */
        ON_TIME,
        RECENT
    }

    /** An id that passed the member. */
    public record Sample(Oid id, Role role) {}

    /** The seconds of the samples that were on time, each once. */
    long[] onTimeSeconds() {
        return samples.stream()
                .filter(sample -> sample.role == Role.ON_TIME)
                .mapToLong(sample -> sample.id.seconds())
                .distinct()
                .sorted()
                .toArray();
    }
}
