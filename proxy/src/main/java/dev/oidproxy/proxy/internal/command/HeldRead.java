package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Status;
import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.ReadEdits;
import dev.oidproxy.proxy.internal.command.CollectionKinds.Kind;
import dev.oidproxy.proxy.internal.events.Polls;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FencedRead;
import dev.oidproxy.proxy.internal.fence.FencedRead.Step;
import dev.oidproxy.proxy.internal.net.Connection;
import dev.oidproxy.proxy.internal.net.Exchange;
import dev.oidproxy.proxy.internal.net.Request;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the steps of a {@link FencedRead} on the reader's own connection, with the reader's own rights. Until the
 * read is sent, the requests behind it wait too. No thread does.
 */
final class HeldRead {
    private static final int CHECK_EVERY_MILLIS = 25;

    /** A probe gets this long even if the read may not wait at all. */
    private static final int LEAST_PROBE_MILLIS = 250;

    /** Long enough for an ordinary hold to end by itself. */
    private static final long DRAIN_PATIENCE_MILLIS = 3000;

    private static final String TRANSACTION_LIMIT = "transactionLifetimeLimitSeconds";

    /** The user may not read there, or the server is not primary or is going down. */
    private static final Set<Integer> TURNED_AWAY = Set.of(13, 91, 10107, 11600, 13435, 13436);

    private final Request request;
    private final Connection connection;
    private final Document command;
    private final ReadPath.Reading reading;
    private final Fence fence;
    private final CollectionKinds collections;
    private final long drainPatience;
    private final long arrived = System.nanoTime();

    HeldRead(
            Request request,
            ReadPath.Reading reading,
            Fence fence,
            CollectionKinds collections,
            Duration drainTimeout) {
        this.request = request;
        this.connection = request.connection();
        this.command = request.message().body();
        this.reading = reading;
        this.fence = fence;
        this.collections = collections;
        this.drainPatience = Math.min(DRAIN_PATIENCE_MILLIS, drainTimeout.toMillis() / 2);
    }

    void start() {
        request.hold(() -> {});
        Kind known = collections.known(reading.read.namespace());
        if (known == null) {
            collections.ask(reading.read.namespace(), request, this::begin);
        } else {
            begin(known);
        }
    }

    private void begin(@Nullable Kind kind) {
        // What the server will not name may be a view, whose bound is the more cautious.
        FencedRead read = reading.begin(kind == null || kind == Kind.VIEW);
        long maxTime = command.get("maxTimeMS").number(0);
        if (maxTime > 0) {
            // Drivers that set it from a timeout of their own need the rest for the read itself.
            read.holdAtMost(maxTime - maxTime / 4, Cause.MAX_TIME);
        }
        proceed(read);
    }

    private void proceed(FencedRead read) {
        long held = heldMillis();
        boolean left = connection.hasClientLeft();
        if (left) {
            read.holdAtMost(0, Cause.HANG_UP);
        } else if (connection.isDraining()) {
            read.holdAtMost(held + drainPatience, Cause.DRAIN);
        }
        Step step = read.next(held);
        if (step instanceof Step.Probe probe) {
            probe(read, probe, held);
        } else if (step instanceof Step.Send send) {
            send(read, send, held, left);
        } else if (fence.needsTransactionLimit()) {
            askTransactionLimit(read);
        } else {
            connection.later(CHECK_EVERY_MILLIS, () -> proceed(read));
        }
    }

    private void probe(FencedRead read, Step.Probe probe, long held) {
        int millis = (int) Math.min(Math.max(read.patience() - held, LEAST_PROBE_MILLIS), Integer.MAX_VALUE);
        request.ask(ReadEdits.probe(command, probe.within(), probe.fromHighest(), probe.place(), millis), reply -> {
            Status status = Status.of(reply);
            if (TURNED_AWAY.contains(status.code())) {
                // The read will get the same answer, and its driver should not have to wait for that.
                request.forward(Exchange.PLAIN);
                return;
            }
            if (status.ok()) {
                read.found(ReadEdits.probed(reply));
            } else {
                read.probeFailed();
            }
            proceed(read);
        });
    }

    /** The server ends an abandoned transaction without telling anyone. */
    private void askTransactionLimit(FencedRead read) {
        Document question = new DocumentBuilder()
                .put("getParameter", 1)
                .put(TRANSACTION_LIMIT, 1)
                .copy(command.get("apiVersion"))
                .put("$db", "admin")
                .build();
        request.ask(question, reply -> {
            long seconds = reply.get(TRANSACTION_LIMIT).number(0);
            if (seconds > 0) {
                fence.transactionLimitIs(seconds);
            }
            proceed(read);
        });
    }

    private void send(FencedRead read, Step.Send send, long held, boolean left) {
        IdInterval hidden = send.hidden();
        boolean cut =
                hidden != null && request.frame().apply(request.message().withBody(ReadEdits.hiding(command, hidden)));
        Polls.Reader reader = reading.sent(cut && hidden != null ? hidden.lower() : null);
        if (left) {
            if (send.waited()) {
                read.readerHungUp(held);
            }
            reading.countHangUp();
        } else {
            reading.report(send.waited(), hidden != null && !cut ? Cause.NOT_EDITABLE : send.cause());
        }
        request.forward(new PollExchange(reader, () -> {
            // The hold may have used up the time that the reader would have waited for the answer.
            if (send.waited() && !left && connection.hasClientLeft()) {
                read.readerHungUp(held);
            }
        }));
    }

    private long heldMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - arrived);
    }
}
