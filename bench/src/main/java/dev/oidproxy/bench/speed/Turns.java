package dev.oidproxy.bench.speed;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** Interleaved rounds. A different hop begins each. */
final class Turns {
    @FunctionalInterface
    interface Turn<T> {
        T take(Hop hop) throws IOException, InterruptedException, ExecutionException;
    }

    private Turns() {}

    /** For each hop, its result of each round after the warm-ups. */
    static <T> List<List<T>> take(List<Hop> hops, int warmUps, int rounds, Turn<T> turn)
            throws IOException, InterruptedException, ExecutionException {
        List<List<T>> results =
                hops.stream().<List<T>>map(hop -> new ArrayList<>()).toList();
        for (int round = 0; round < warmUps + rounds; round++) {
            for (int i = 0; i < hops.size(); i++) {
                int next = (round + i) % hops.size();
                results.get(next).add(turn.take(hops.get(next)));
            }
        }
        return results.stream().map(each -> each.subList(warmUps, each.size())).toList();
    }
}
