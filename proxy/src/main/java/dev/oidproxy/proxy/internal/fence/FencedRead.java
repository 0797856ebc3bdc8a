package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.config.Settings;
import dev.oidproxy.objectid.Oid;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The decisions about one read. It first finds the second that the bound must reach for a cut to hide nothing that the
 * read would have returned on arrival, then waits for that. The caller carries out each {@link Step}.
 */
public final class FencedRead {
    /** An upper end this far ahead is still taken for the reader's idea of the present. */
    private static final long NEAR_FUTURE_MILLIS = 2000;

    public sealed interface Step {
        /** Ask the server for the id of one document that the read selects, and pass it to {@link #found}. */
        record Probe(IdInterval within, boolean fromHighest, int place) implements Step {}

        /** Call {@link #next} again soon. */
        record Wait() implements Step {}

        /**
         * Send the read.
         *
         * @param hidden what to keep from it; null to send it as it came
         * @param cause why the guarantee does not hold for it; null if it does
         */
        record Send(
                @Nullable IdInterval hidden,
                boolean waited,
                @Nullable Cause cause) implements Step {}
    }

    /** Where the read goes, as far as that decides what it can see. */
    public enum Server {
        STANDALONE,
        PRIMARY,
        SECONDARY
    }

    private final Fence fence;
    private final Settings.Fence settings;
    private final ReaderMemory reader;
    private final IdRead read;
    private final Server server;
    private final boolean view;
    private final long arrived;
    private final long boundOnArrival;
    private final Oid horizon;
    private long patience;
    private Cause impatience = Cause.MAX_WAIT;
    private Step.@Nullable Probe probe;
    private Function<@Nullable Oid, Step.@Nullable Probe> onFound = id -> null;
    private long target;
    private boolean futureIds;
    private boolean probeFailed;
    private boolean waited;

    FencedRead(
            Fence fence,
            Settings.Fence settings,
            ReaderMemory reader,
            IdRead read,
            Server server,
            boolean view,
            long now) {
        this.fence = fence;
        this.settings = settings;
        this.reader = reader;
        this.read = read;
        this.server = server;
        this.view = view;
        this.arrived = now;
        this.boundOnArrival = fence.bound(read.namespace(), view);
        this.horizon = Oid.firstOf(Math.min((now + settings.maxHold().toMillis()) / 1000 + 1, Oid.MAX_SECONDS));
        this.patience = settings.maxWait().toMillis();
        holdAtMost(reader.patience(), Cause.HANG_UP);
        // A reader that saves its upper end never comes back below it, whatever was visible.
        this.target = endsSoon() ? read.range().secondAfter() : boundOnArrival;
        if (!read.writes() && read.range().secondAfter() > boundOnArrival) {
            probe = firstProbe();
        }
    }

    /** The time counts from the read's arrival. */
    public void holdAtMost(long millis, Cause cause) {
        if (millis < patience) {
            patience = millis;
            impatience = cause;
        }
    }

    public long patience() {
        return patience;
    }

    public void readerHungUp(long heldMillis) {
        reader.hungUp(heldMillis);
    }

    private boolean endsSoon() {
        long reach = Math.max(NEAR_FUTURE_MILLIS, settings.maxWait().toMillis() / 2);
        return read.range().secondAfter() <= (arrived + reach) / 1000 + 1;
    }

    /** With another condition, counting a page costs as much as reading it, so that is tried last. */
    private Step.@Nullable Probe firstProbe() {
        if (read.filtered() && !endsSoon()) {
            return findTop(settings.holdFuture(), true);
        }
        return countPage(false);
    }

    /** A page that fills below the bound is the same with the cut as without. */
    private Step.@Nullable Probe countPage(boolean topKnown) {
        Oid bound = Oid.firstOf(boundOnArrival);
        Oid lower = read.range().lower();
        long documents = read.skip() + read.limit();
        boolean upward = read.order() == IdRead.Order.ASCENDING || read.order() == IdRead.Order.UNSORTED;
        if (!upward || read.limit() == 0 || documents > Integer.MAX_VALUE || (lower != null && !lower.isBelow(bound))) {
            return notFull(topKnown);
        }
        if (!read.filtered() && reader.fills(read, boundOnArrival)) {
            return full();
        }
        onFound = id -> {
            if (id != null && !read.filtered()) {
                reader.counted(id, documents, boundOnArrival);
            }
            return id == null ? notFull(topKnown) : full();
        };
        // Counted down from the bound, the answer serves the pages that follow too.
        return new Step.Probe(read.range().and(IdInterval.below(bound, false)), !read.filtered(), (int) documents - 1);
    }

    private Step.@Nullable Probe full() {
        target = boundOnArrival;
        futureIds = false;
        return null;
    }

    private Step.@Nullable Probe notFull(boolean topKnown) {
        return topKnown || endsSoon() ? null : findTop(settings.holdFuture(), false);
    }

    /** Looks for the highest visible id that a cut would hide. Those beyond the horizon are not worth waiting for. */
    private Step.Probe findTop(boolean belowHorizon, boolean thenCount) {
        onFound = id -> {
            if (id != null && !id.isBelow(horizon)) {
                futureIds = true;
                return findTop(true, thenCount);
            }
            if (id != null) {
                target = id.seconds() + 1;
            }
            return thenCount && (id != null || futureIds) ? countPage(true) : null;
        };
        IdInterval fresh = new IdInterval(Oid.firstOf(boundOnArrival), true, belowHorizon ? horizon : null, false);
        return new Step.Probe(read.range().and(fresh), true, 0);
    }

    /** The answer to the last probe; null if there is no such document. */
    public void found(@Nullable Oid id) {
        probe = onFound.apply(id);
    }

    /** Without an answer, any id up to the present may have been visible, and any beyond the horizon. */
    public void probeFailed() {
        probe = null;
        probeFailed = true;
        target = Math.max(target, Math.min(arrived / 1000 + 1, read.range().secondAfter()));
    }

    /** @param heldMillis since the read arrived, by a clock that does not step */
    public Step next(long heldMillis) {
        if (probe != null) {
            return probe;
        }
        long bound = fence.bound(read.namespace(), view);
        boolean endsBelow = read.range().secondAfter() <= bound;
        if (read.writes() && !endsBelow && !endsSoon()) {
            return new Step.Send(null, false, Cause.PIPELINE_WRITES);
        }
        if (bound < target && !endsBelow && heldMillis < patience) {
            waited = true;
            return new Step.Wait();
        }
        boolean gaveUp = bound < target && !endsBelow;
        fence.announce(read.namespace(), Math.min(bound, read.range().secondAfter()));
        if (endsBelow || (gaveUp && read.range().upper() != null)) {
            return new Step.Send(null, waited, gaveUp ? impatience : doubt());
        }
        boolean showsFuture = (futureIds || probeFailed) && !settings.holdFuture();
        IdInterval hidden = new IdInterval(Oid.firstOf(bound), true, showsFuture ? horizon : null, false);
        return new Step.Send(hidden, waited, gaveUp ? impatience : doubt());
    }

    /** Waiting and cutting still help such a read, but promise it nothing. */
    private @Nullable Cause doubt() {
        if (futureIds) {
            return Cause.FUTURE_IDS;
        }
        if (server == Server.SECONDARY) {
            return Cause.SECONDARY;
        }
        boolean needsMajority = server == Server.PRIMARY && read.isolation() != IdRead.Isolation.LOCAL;
        return needsMajority && fence.hasWeakWrites(read.namespace(), view) ? Cause.WEAK_WRITES : null;
    }
}
