package dev.oidproxy.audit.analysis;

import dev.oidproxy.objectid.Oid;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The last runs of ids of all namespaces, in which a reader's bound is looked up. */
final class LatestRuns {
    private static final int SIZE = 1024;

    private final @Nullable Landing[] ring = new Landing[SIZE];
    private int next;

    void add(Landing landing) {
        ring[next] = landing;
        next = (next + 1) % SIZE;
    }

    @Nullable
    Landing find(Namespace ns, Oid id) {
        return newest(run -> run.ns() == ns && run.has(id));
    }

    @Nullable
    Landing newest(Predicate<Landing> wanted) {
        for (int age = 1; age <= SIZE; age++) {
            Landing run = ring[(next - age + SIZE) % SIZE];
            if (run == null || wanted.test(run)) {
                return run;
            }
        }
        return null;
    }
}
