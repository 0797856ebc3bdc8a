package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Event;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the generator of a server that does not name it, as MongoDB 4.2 does not. It is the one whose ids in the
 * database come closest to the number that the log left to the server.
 */
final class ServerGuess {
    private static final int MOST = 10_000;

    private record Candidate(long generator, long count, long first, long last) {
        Candidate plus(Candidate other) {
            return new Candidate(
                    generator, count + other.count, Math.min(first, other.first), Math.max(last, other.last));
        }

        boolean overlaps(Candidate other) {
            return first <= other.last && other.first <= last;
        }
    }

    private final Makers makers;
    private final Map<Long, Candidate> candidates = new HashMap<>();
    private boolean anyNamed;
    private boolean anyUnnamed;
    private boolean routers;

    ServerGuess(Makers makers) {
        this.makers = makers;
    }

    void add(Event.Server server) {
        anyNamed |= server.generator() != null;
        anyUnnamed |= server.generator() == null;
        routers |= server.mongos();
    }

    /** Ids that are in the database and not in the log, where and when the server should have made some. */
    void found(Claim run) {
        long generator = run.low().generator();
        boolean possible = isNeeded() && (makers.of(generator) == null || makers.isServer(generator));
        if (possible && (candidates.size() < MOST || candidates.containsKey(generator))) {
            long second = run.low().seconds();
            candidates.merge(generator, new Candidate(generator, run.count(), second, second), Candidate::plus);
        }
    }

    /**
     * Returns the generators that it has added to the makers as servers.
     *
     * @param expected how many ids the log left to the server
     */
    List<String> conclude(long expected) {
        long left = expected;
        List<Candidate> servers = new ArrayList<>();
        List<String> guessed = new ArrayList<>();
        List<Candidate> likeliestFirst = candidates.values().stream()
                .sorted(Comparator.comparing((Candidate one) -> !makers.isServer(one.generator))
                        .thenComparingLong(one -> Math.abs(one.count - expected)))
                .toList();
        for (Candidate next : likeliestFirst) {
            // A replica set has one primary at a time, but all routers make ids at once.
            boolean fits = (servers.isEmpty() || next.count < 2 * left)
                    && (routers || servers.stream().noneMatch(next::overlaps));
            boolean named = makers.isServer(next.generator);
            if (!named && (left <= 0 || !fits)) {
                continue;
            }
            servers.add(next);
            left -= next.count;
            if (!named) {
                makers.addServer(next.generator, 0);
                guessed.add(Oid.generatorHex(next.generator));
            }
        }
        return guessed;
    }

    private boolean isNeeded() {
        return anyUnnamed || !anyNamed;
    }
}
