package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The passes of one reader, in the order of their ids. */
final class Passes {
    /** After going back, this many advances in a row show a restart rather than a second reader of the same name. */
    private static final int RESTARTED = 8;

    private final List<Pass> passes = new ArrayList<>();
    private final List<Pass> sinceRewind = new ArrayList<>();
    private final int capacity;

    Passes(int capacity) {
        this.capacity = capacity;
    }

    @Nullable
    Oid highest() {
        return passes.isEmpty() ? null : passes.get(passes.size() - 1).upper;
    }

    /** Takes a pass that begins at the highest bound. */
    void extend(Pass pass) {
        sinceRewind.clear();
        passes.add(pass);
        if (passes.size() > capacity) {
            // The first pass stays apart, since it is often in doubt and would put all the others there.
            List<Pass> older = passes.subList(2, capacity / 2);
            older.forEach(passes.get(1)::extend);
            older.clear();
        }
    }

    /** The reader went back to this bound, and may yet find what it missed above it. */
    void rewind(Oid bound) {
        sinceRewind.clear();
        from(bound).forEach(Pass::doubt);
    }

    /**
     * Takes a pass over ids that were passed before. Once a restart is clear, such passes replace the old ones.
     *
     * @param caughtUp whether the reader has now come all the way again
     */
    void retrace(Pass pass, boolean caughtUp) {
        sinceRewind.add(pass);
        Oid restart = sinceRewind.get(0).lower;
        if ((sinceRewind.size() < RESTARTED && !caughtUp) || restart == null) {
            return;
        }
        List<Pass> abandoned = from(restart);
        Pass straddling = abandoned.isEmpty() ? null : abandoned.get(0);
        abandoned.clear();
        if (straddling != null && (straddling.lower == null || straddling.lower.isBelow(restart))) {
            straddling.upper = restart;
            passes.add(straddling);
        }
        passes.addAll(sinceRewind);
        sinceRewind.clear();
    }

    /** The passes that end above this id. */
    List<Pass> from(Oid id) {
        return passes.subList(firstAbove(id), passes.size());
    }

    /** The place of the first pass that ends above this id. It looks from the end, since most ids are recent. */
    int firstAbove(Oid id) {
        int high = passes.size();
        int low = high - 1;
        for (int step = 1; low >= 0 && id.isBelow(passes.get(low).upper); step *= 2) {
            high = low;
            low -= step;
        }
        low = Math.max(0, low + 1);
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (id.isBelow(passes.get(middle).upper)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    int size() {
        return passes.size();
    }

    Pass get(int place) {
        return passes.get(place);
    }

    long certainMisses() {
        return passes.stream().mapToLong(pass -> pass.certainMisses).sum();
    }
}
