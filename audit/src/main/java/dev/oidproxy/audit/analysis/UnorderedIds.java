package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import java.util.Map;

/** The ids of one namespace whose first four bytes are no time of making. One of them would spoil order and lag. */
final class UnorderedIds {
    /** 2009, when MongoDB was first released. */
    private static final long EARLIEST = 1_230_768_000L;

    /** 2050. A list has no arrival times to compare with. */
    private static final long LATEST_IN_A_LIST = 2_524_608_000L;

    private static final long DAY = 86_400 * Micros.SECOND;
    private static final long FRESH = 60 * Micros.SECOND;
    private static final int BEYOND_CHANCE = 4;

    private long seen;
    private long count;

    /** Those with an impossible date and generator bytes that no other id has. */
    private long random;

    /** Returns whether these ids are set aside. */
    boolean takes(Arrival ids, Generator generator) {
        seen += ids.count();
        if (ids.timed() && Math.abs(ids.offset()) <= FRESH) {
            return false;
        }
        boolean alone = generator.count == 1;
        boolean impossible = hasImpossibleDate(ids);
        random += impossible && alone && !Arrival.hasNoGenerator(ids.first()) ? 1 : 0;
        // Some random ids have a possible date by chance.
        boolean taken = impossible || (alone && looksRandom());
        count += taken ? ids.count() : 0;
        return taken;
    }

    long count() {
        return count;
    }

    /** Whether the namespace has no order to speak of. */
    boolean prevail() {
        return count > 0 && (count == seen || looksRandom());
    }

    Evidence evidence(String ns) {
        String which = Words.number(count) + " of " + Words.count(seen, "id") + NamespaceOrder.in(ns);
        String text = looksRandom()
                ? "They look random, as Meteor's do: they have impossible dates, and no two share a generator."
                : "Their dates are impossible, as those of fixtures, hashes and unset clocks are.";
        return new Evidence(
                which + (count == 1 ? " carries" : " carry") + " no usable time",
                text + " Order and lag are worked out without them.",
                Map.of("ns", ns, "ids", seen, "random", looksRandom()));
    }

    private boolean looksRandom() {
        return random >= BEYOND_CHANCE && 2 * random > seen;
    }

    private static boolean hasImpossibleDate(Arrival ids) {
        return ids.second() < EARLIEST || (ids.timed() ? ids.offset() > DAY : ids.second() > LATEST_IN_A_LIST);
    }
}
