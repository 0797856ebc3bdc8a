package dev.oidproxy.proxy;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Field;
import dev.oidproxy.codec.Status;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Which collections are time-series: how to ask, and the recent answers. mongod gives their documents no id. */
final class CollectionKinds {
    private static final long LIFETIME_MILLIS = 5_000;

    /** At the limit, every answer is forgotten. */
    private static final int MAX_ANSWERS = 10_000;

    private record Answer(boolean timeSeries, long at) {}

    private final InstantSource clock;
    private final Map<String, Answer> answers = new ConcurrentHashMap<>();
    private long generation;
    private int changesInFlight;

    CollectionKinds(InstantSource clock) {
        this.clock = clock;
    }

    /**
     * With these two options the question needs no privilege beyond {@code insert}. It has no session fields, since it
     * is not allowed in a transaction, and it is answered by a secondary too, so that a write that is on its way to a
     * former primary has ids for its retry.
     */
    static Document probe(String namespace, Document write) {
        int dot = namespace.indexOf('.');
        return new DocumentBuilder()
                .put("listCollections", 1)
                .put("nameOnly", true)
                .put("authorizedCollections", true)
                .put("filter", new DocumentBuilder().put("name", namespace.substring(dot + 1)))
                .copy(write.get("apiVersion"))
                .put("$readPreference", new DocumentBuilder().put("mode", "primaryPreferred"))
                .put("$db", namespace.substring(0, Math.max(0, dot)))
                .build();
    }

    /** Whether the collection is time-series; null if the server would not say. */
    static @Nullable Boolean readAnswer(Document reply) {
        Field batch = listed(reply);
        if (!Status.of(reply).ok() || !batch.exists()) {
            return null;
        }
        return batch.document().first().document().get("type").text("").equals("timeseries");
    }

    /** An empty list is nothing to remember: it is also what a user gets who has no rights on that collection. */
    static boolean showsCollection(Document reply) {
        return listed(reply).document().first().exists();
    }

    private static Field listed(Document reply) {
        return reply.get("cursor").document().get("firstBatch");
    }

    /** Null if there is no recent answer. */
    @Nullable
    Boolean isTimeSeries(String namespace) {
        Answer answer = answers.get(namespace);
        if (answer == null || Math.abs(clock.millis() - answer.at()) > LIFETIME_MILLIS) {
            return null;
        }
        return answer.timeSeries();
    }

    /** Taken before a probe, so that an answer overtaken by a change is not kept. */
    synchronized long generation() {
        return generation;
    }

    synchronized void remember(String namespace, boolean timeSeries, long askedIn) {
        if (askedIn == generation && changesInFlight == 0) {
            if (answers.size() >= MAX_ANSWERS) {
                answers.clear();
            }
            answers.put(namespace, new Answer(timeSeries, clock.millis()));
        }
    }

    /** For a create, drop or rename: nothing is known from now until it is answered. */
    Exchange change() {
        forget(1);
        return new Exchange() {
            @Override
            public void passed() {
                forget(-1);
            }

            @Override
            public void lost() {
                forget(-1);
            }
        };
    }

    private synchronized void forget(int moreInFlight) {
        changesInFlight += moreInFlight;
        generation++;
        answers.clear();
    }
}
