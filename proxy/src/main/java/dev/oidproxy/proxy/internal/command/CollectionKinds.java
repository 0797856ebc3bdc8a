package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Field;
import dev.oidproxy.codec.Status;
import dev.oidproxy.proxy.internal.net.Exchange;
import dev.oidproxy.proxy.internal.net.Request;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Which collections are time-series or views: how to ask, and the recent answers. */
public final class CollectionKinds {
    private static final long LIFETIME_MILLIS = 5_000;
    private static final long SLOW_FOR_MILLIS = 30_000;

    /** At the limit, every answer is forgotten. */
    private static final int MAX_ANSWERS = 10_000;

    enum Kind {
        /** Or it does not exist. */
        ORDINARY,
        /** mongod gives its documents no id. */
        TIME_SERIES,
        VIEW
    }

    private record Answer(Kind kind, long at) {}

    private final InstantSource clock;
    private final Map<String, Answer> answers = new ConcurrentHashMap<>();
    private final Map<String, Long> timedOut = new ConcurrentHashMap<>();
    private long generation;
    private int changesInFlight;

    public CollectionKinds(InstantSource clock) {
        this.clock = clock;
    }

    /**
     * With these two options the question needs no privilege beyond {@code insert}. It has no session fields, since it
     * is not allowed in a transaction, and it is answered by a secondary too, so that a write that is on its way to a
     * former primary has ids for its retry.
     */
    private static Document probe(String namespace, Document command, int maxMillis) {
        int dot = namespace.indexOf('.');
        DocumentBuilder probe = new DocumentBuilder()
                .put("listCollections", 1)
                .put("nameOnly", true)
                .put("authorizedCollections", true)
                .put("filter", new DocumentBuilder().put("name", namespace.substring(dot + 1)))
                .copy(command.get("apiVersion"))
                .put("$readPreference", new DocumentBuilder().put("mode", "primaryPreferred"))
                .put("$db", namespace.substring(0, Math.max(0, dot)));
        return (maxMillis == 0 ? probe : probe.put("maxTimeMS", maxMillis)).build();
    }

    /** Null if there is no recent answer. */
    @Nullable
    Kind known(String namespace) {
        Answer answer = answers.get(namespace);
        return answer == null || Math.abs(clock.millis() - answer.at()) > LIFETIME_MILLIS ? null : answer.kind();
    }

    /** Whether a question with a time limit has lately run out of it. Asking again would only stall the next write too. */
    boolean isSlowToAnswer(String namespace) {
        Long at = timedOut.get(namespace);
        return at != null && Math.abs(clock.millis() - at) <= SLOW_FOR_MILLIS;
    }

    /** Asks on the connection of a held request. The answer is null if the server would not say. */
    void ask(String namespace, Request request, Consumer<@Nullable Kind> onAnswer) {
        ask(namespace, request, 0, onAnswer);
    }

    /** Gives the server so long to answer; 0 sets no limit. */
    void ask(String namespace, Request request, int maxMillis, Consumer<@Nullable Kind> onAnswer) {
        long askedIn = generation();
        long askedAt = clock.millis();
        request.ask(probe(namespace, request.message().body(), maxMillis), reply -> {
            Field batch = reply.get("cursor").document().get("firstBatch");
            Field listed = batch.document().first();
            Kind kind = switch (listed.document().get("type").text("")) {
                case "timeseries" -> Kind.TIME_SERIES;
                case "view" -> Kind.VIEW;
                default -> Kind.ORDINARY;
            };
            boolean answered = Status.of(reply).ok() && batch.exists();
            // An empty list is nothing to remember: it is also what a user gets who has no rights on that collection.
            if (answered && listed.exists()) {
                remember(namespace, kind, askedIn);
            }
            if (!answered && maxMillis > 0 && clock.millis() - askedAt >= maxMillis / 2) {
                if (timedOut.size() >= MAX_ANSWERS) {
                    timedOut.clear();
                }
                timedOut.put(namespace, clock.millis());
            }
            onAnswer.accept(answered ? kind : null);
        });
    }

    /** Taken before a probe, so that an answer overtaken by a change is not kept. */
    private synchronized long generation() {
        return generation;
    }

    private synchronized void remember(String namespace, Kind kind, long askedIn) {
        if (askedIn == generation && changesInFlight == 0) {
            if (answers.size() >= MAX_ANSWERS) {
                answers.clear();
            }
            answers.put(namespace, new Answer(kind, clock.millis()));
        }
    }

    /** For a create, drop or rename: nothing is known from now until what this returns is run. */
    Runnable change() {
        forget(1);
        return () -> forget(-1);
    }

    Exchange creation() {
        Runnable done = change();
        return new Exchange() {
            @Override
            public void passed() {
                done.run();
            }

            @Override
            public void lost() {
                done.run();
            }
        };
    }

    private synchronized void forget(int moreInFlight) {
        changesInFlight += moreInFlight;
        generation++;
        answers.clear();
    }
}
