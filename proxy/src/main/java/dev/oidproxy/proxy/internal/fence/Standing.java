package dev.oidproxy.proxy.internal.fence;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.Nulls;
import dev.oidproxy.audit.Session;
import dev.oidproxy.config.Settings;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * What one run's fence knew at one moment: all that another run needs to stay behind it. It is kept beside the log for
 * the next run, and in the store for a fleet. A gate is named by its namespace or database, or is {@link #EVERY_GATE}.
 *
 * @param floor the second below which no later write is expected, unless a lag says so
 * @param transactions false if the deployment is known to have none
 * @param transactionLimit the server's, in seconds; 0 if it has not said
 * @param weakWrites the gates that lately had writes acknowledged by less than a majority
 */
public record Standing(
        long time,
        long floor,
        boolean transactions,
        long transactionLimit,
        Settings.Fence settings,
        List<Held> holds,
        List<Lag> lags,
        List<Given> given,
        List<End> ends,
        List<String> weakWrites) {
    public static final String EVERY_GATE = "";

    /** Members of several versions read each other during an upgrade, so fields may be added but none may change. */
    private static final JsonMapper JSON = JsonMapper.builder()
            .changeDefaultPropertyInclusion(all -> all.withValueInclusion(JsonInclude.Include.NON_NULL))
            .changeDefaultNullHandling(all -> all.withContentNulls(Nulls.FAIL))
            .build();

    public Standing {
        Stream.of(settings.namespaces(), settings.apps(), holds, lags, given, ends, weakWrites)
                .forEach(Objects::requireNonNull);
        if (Stream.of(settings.lag(), settings.grace(), settings.maxHold(), settings.maxWait())
                .anyMatch(length -> length.toMillis() < 0)) {
            throw new IllegalArgumentException("a setting is negative");
        }
    }

    public enum Why {
        /** It awaits its reply. */
        WRITE,
        /** It had no clear reply, and may still take effect. */
        UNCONFIRMED,
        /** A retryable write that its driver may send again. */
        RETRY,
        TRANSACTION,
        /** An aborted transaction that its driver may run again. */
        RERUN,
        /** Clients had no server for a time, and will send the ids that they made meanwhile. */
        WAITING_CLIENTS,
        /** What an earlier run had in flight is not known. */
        UNCLEAN_STOP
    }

    /**
     * @param until {@link Long#MAX_VALUE} if only a reply ends it. It may have passed already; see {@link FleetBound}
     * @param writer the application, if it has a name
     * @param session null unless a later request of that session can end the hold
     */
    public record Held(
            String gate,
            Why why,
            long second,
            long until,
            @Nullable String writer,
            @Nullable Session session) {
        public Held {
            Objects.requireNonNull(gate);
            Objects.requireNonNull(why);
        }

        /** Its end, if its run was over at that time. No reply can release it then, so it is as if unconfirmed. */
        long untilIfLeftAt(long time, Settings.Fence settings) {
            return until == Long.MAX_VALUE ? time + settings.grace().toMillis() : until;
        }
    }

    /** Ids have lately been this old on arrival. */
    public record Lag(
            String gate, long millis, long until, @Nullable String writer) {
        public Lag {
            Objects.requireNonNull(gate);
        }
    }

    /** A reader was let go up to this second. */
    public record Given(String gate, long second, long time) {
        public Given {
            Objects.requireNonNull(gate);
        }
    }

    /**
     * The latest end of a transaction in one session, whose statements may have passed any member.
     *
     * @param until how long its holds are still needed, since its driver may run it again; 0 after a commit
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    public record End(long session, long number, long until) {
        boolean covers(Session other) {
            return other.hash() == session && other.txnNumber() <= number;
        }

        /** Of two in one session. A commit that was repeated with success settles one that failed. */
        static End later(End one, End other) {
            if (one.number != other.number) {
                return one.number > other.number ? one : other;
            }
            return one.until == 0 || (other.until != 0 && one.until > other.until) ? one : other;
        }
    }

    /** @throws IllegalArgumentException if it is not one */
    public static Standing parse(String json) {
        try {
            return Objects.requireNonNull(JSON.readValue(json, Standing.class));
        } catch (JacksonException | NullPointerException e) {
            throw new IllegalArgumentException("it is not the state of a fence", e);
        }
    }

    /** In place of a standing that cannot be read, which may have held any gate as far back as is allowed. */
    public static Standing unknown(long time, Settings.Fence settings) {
        return new Standing(time, 0, true, 0, settings, List.of(), List.of(), List.of(), List.of(), List.of());
    }

    public String toJson() {
        return JSON.writeValueAsString(this);
    }

    /** The second below which no later write is expected in any namespace. */
    long lowestFloor() {
        long lag = lags.stream().mapToLong(Lag::millis).max().orElse(0);
        return Math.min(floor, Math.floorDiv(time - lag, 1000));
    }

    /**
     * How long after the run's last request that request may still take effect.
     *
     * @param limit the server's limit on transactions in seconds, or 0 if it is not known
     */
    long inFlightMillis(long limit) {
        long grace = settings.grace().toMillis();
        return transactions ? Math.max(grace, TransactionLimit.longest(limit, settings)) : grace;
    }
}
