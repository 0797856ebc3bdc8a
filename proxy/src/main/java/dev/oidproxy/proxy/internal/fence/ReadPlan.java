package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.codec.internal.ReadEdits.Probe;
import dev.oidproxy.config.Settings;
import dev.oidproxy.objectid.Oid;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The decisions about one read. It first finds the second that the bound must reach for a cut to hide nothing that the
 * read would have returned on arrival, then waits for that. The caller carries out each {@link Step}.
 */
public final class ReadPlan {
    /** An upper end this far ahead is still taken for the reader's idea of the present. */
    private static final long NEAR_FUTURE_MILLIS = 2000;

    public sealed interface Step {
        /** Ask the server, and call {@link #found} or {@link #probeFailed}. */
        record Ask(Probe probe) implements Step {}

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
    public enum Role {
        STANDALONE,
        PRIMARY,
        SECONDARY
    }

    private enum Question {
        /** Does the page fill below the bound? Then it is the same with the cut as without. */
        PAGE_END,
        /** What is the highest visible id that a cut would hide? */
        TOP,
        /** The same, leaving out ids that are dated too far ahead to be waited for. */
        TOP_BELOW_HORIZON
    }

    private final Fence fence;
    private final Settings.Fence settings;
    private final ReaderMemory reader;
    private final IdRead read;
    private final Role role;
    private final boolean view;
    private final long arrived;
    private final Oid boundOnArrival;
    private final Oid horizon;
    private final Deque<Question> questions = new ArrayDeque<>(2);
    private long patience;
    private Cause giveUpCause = Cause.MAX_WAIT;
    private long target;
    private boolean selective = true;
    private boolean futureIds;
    private boolean topUnknown;
    private boolean waited;

    ReadPlan(
            Fence fence, Settings.Fence settings, ReaderMemory reader, IdRead read, Role role, boolean view, long now) {
        this.fence = fence;
        this.settings = settings;
        this.reader = reader;
        this.read = read;
        this.role = role;
        this.view = view;
        this.arrived = now;
        this.boundOnArrival = Oid.firstOf(fence.bound(read.namespace(), view));
        this.horizon = Oid.firstOf(Math.min((now + settings.maxHold().toMillis()) / 1000 + 1, Oid.MAX_SECONDS));
        this.patience = settings.maxWait().toMillis();
        holdAtMost(reader.patience(), Cause.HANG_UP);
        this.target = boundOnArrival.seconds();
        boolean fills = mayFill() && !read.filtered() && reader.fills(read, target);
        if (!fills && read.range().secondAfter() > target) {
            plan();
        }
    }

    private void plan() {
        if (endsSoon()) {
            // A reader that saves its upper end never comes back below it, whatever was visible.
            target = read.range().secondAfter();
        } else if (!read.writes()) {
            questions.add(settings.holdFuture() ? Question.TOP_BELOW_HORIZON : Question.TOP);
        }
        // With another condition, counting a page costs as much as reading it, so that is asked last.
        if (mayFill() && read.filtered()) {
            questions.addLast(Question.PAGE_END);
        } else if (mayFill()) {
            questions.addFirst(Question.PAGE_END);
        }
    }

    /** Whether the range ended so long ago that even a stale view of it is whole. */
    static boolean isHistory(IdRead read, long now) {
        return read.range().secondAfter() < now / 1000 - Duration.ofHours(1).toSeconds();
    }

    private boolean endsSoon() {
        long reach = Math.max(NEAR_FUTURE_MILLIS, settings.maxWait().toMillis() / 2);
        return read.range().secondAfter() <= (arrived + reach) / 1000 + 1;
    }

    private boolean mayFill() {
        Oid lower = read.range().lower();
        return (read.order() == IdRead.Order.ASCENDING || read.order() == IdRead.Order.UNSORTED)
                && !read.writes()
                && read.limit() > 0
                && read.skip() + read.limit() <= Integer.MAX_VALUE
                && (lower == null || lower.isBelow(boundOnArrival));
    }

    /** The time counts from the read's arrival. */
    public void holdAtMost(long millis, Cause cause) {
        if (millis < patience) {
            patience = millis;
            giveUpCause = cause;
        }
    }

    public long patience() {
        return patience;
    }

    public void readerHungUp(long heldMillis) {
        reader.hungUp(heldMillis);
    }

    /** @param heldMillis since the read arrived, by a clock that does not step */
    public Step next(long heldMillis) {
        if (!questions.isEmpty()) {
            return new Step.Ask(probeFor(questions.element()));
        }
        long bound = fence.bound(read.namespace(), view);
        boolean endsBelow = read.range().secondAfter() <= bound;
        if (read.writes() && !endsBelow && !endsSoon()) {
            return new Step.Send(null, false, Cause.PIPELINE_WRITES);
        }
        boolean early = bound < target && !endsBelow;
        if (early && heldMillis < patience) {
            waited = true;
            return new Step.Wait();
        }
        fence.announce(read.namespace(), Math.min(bound, read.range().secondAfter()));
        boolean uncut = endsBelow || (early && read.range().upper() != null);
        boolean showsFuture = (futureIds || topUnknown) && !settings.holdFuture();
        IdInterval hidden = new IdInterval(Oid.firstOf(bound), true, showsFuture ? horizon : null, false);
        return new Step.Send(uncut ? null : hidden, waited, early ? giveUpCause : doubt());
    }

    private Probe probeFor(Question question) {
        if (question == Question.PAGE_END) {
            // Counted down from the bound, the answer serves the pages that follow too.
            int place = (int) (read.skip() + read.limit() - 1);
            return new Probe(read.range().and(IdInterval.below(boundOnArrival, false)), true, !read.filtered(), place);
        }
        IdInterval fresh = new IdInterval(boundOnArrival, true, question == Question.TOP ? null : horizon, false);
        return new Probe(read.range().and(fresh), selective, true, 0);
    }

    /** The answer to the last probe; null if there is no such document. */
    public void found(@Nullable Oid id) {
        if (questions.remove() == Question.PAGE_END) {
            if (id != null) {
                pageFills(id);
            }
        } else if (id == null) {
            questions.removeIf(question -> !futureIds);
        } else if (id.isBelow(horizon)) {
            target = id.seconds() + 1;
        } else {
            futureIds = true;
            questions.addFirst(Question.TOP_BELOW_HORIZON);
        }
    }

    private void pageFills(Oid end) {
        target = boundOnArrival.seconds();
        futureIds = false;
        questions.clear();
        if (!read.filtered()) {
            reader.counted(end, read.skip() + read.limit(), target);
        }
    }

    /** A filter that is slow, or not allowed in a pipeline, is left out: the top of all documents is no lower. */
    public void probeFailed() {
        if (questions.element() == Question.PAGE_END) {
            questions.remove();
        } else if (selective) {
            selective = false;
        } else {
            questions.clear();
            topUnknown = true;
            target = Math.max(target, arrived / 1000 + 1);
        }
    }

    /** Waiting and cutting still help such a read, but promise it nothing. */
    private @Nullable Cause doubt() {
        if (futureIds) {
            return Cause.FUTURE_IDS;
        }
        if (!isHistory(read, arrived) && !fence.isFencedEverywhere(read.namespace())) {
            return Cause.MEMBER_UNFENCED;
        }
        if (role == Role.STANDALONE || isHistory(read, arrived)) {
            return null;
        }
        if (role == Role.SECONDARY) {
            return Cause.SECONDARY;
        }
        boolean needsMajority = read.isolation() != IdRead.Isolation.LOCAL;
        return needsMajority && fence.hasWeakWrites(read.namespace(), view) ? Cause.WEAK_WRITES : null;
    }
}
