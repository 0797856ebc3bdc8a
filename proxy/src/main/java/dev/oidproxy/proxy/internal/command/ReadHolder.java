package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Status;
import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.codec.internal.ReadEdits;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.command.CollectionKinds.Kind;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.events.Polls;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FencedReaders;
import dev.oidproxy.proxy.internal.fence.ReadPlan;
import dev.oidproxy.proxy.internal.fence.ReadPlan.Step;
import dev.oidproxy.proxy.internal.net.Connection;
import dev.oidproxy.proxy.internal.net.Request;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the {@link ReadPlan} of each fenced read, on the reader's own connection and with its own rights. Until
 * the read is sent, the requests behind it wait too. No thread does.
 */
public final class ReadHolder {
    private static final int CHECK_EVERY_MILLIS = 25;

    // A probe gets the least even if the read may not wait at all. Nothing interrupts it, so it never gets long.
    private static final int LEAST_PROBE_MILLIS = 250;
    private static final int MOST_PROBE_MILLIS = 1000;

    /** Long enough for an ordinary hold to end by itself. */
    private static final long DRAIN_PATIENCE_MILLIS = 3000;

    /** A reader that leaves after a shorter hold did not leave because of it. */
    private static final long NOTICEABLE_MILLIS = 20;

    /** Leaves room for the cut in the largest command that every server takes. */
    private static final int MAX_EDITED = 16 * 1024 * 1024 - 1024;

    private static final String TRANSACTION_LIMIT = "transactionLifetimeLimitSeconds";

    /** The user may not read there, or the server is not primary or is going down. */
    private static final Set<Integer> TURNED_AWAY = Set.of(13, 91, 10107, 11600, 13435, 13436);

    /** Is told when the read goes to the server, and where it was cut. */
    interface Follower {
        Polls.@Nullable Progress sent(@Nullable Oid cutAt);
    }

    private final Fence fence;
    private final FencedReaders readers;
    private final CollectionKinds collections;
    private final EventStream events;
    private final long drainPatience;

    public ReadHolder(
            Fence fence,
            FencedReaders readers,
            CollectionKinds collections,
            EventStream events,
            Duration drainTimeout) {
        this.fence = fence;
        this.readers = readers;
        this.collections = collections;
        this.events = events;
        this.drainPatience = Math.min(DRAIN_PATIENCE_MILLIS, drainTimeout.toMillis() / 2);
    }

    void hold(Request request, IdRead read, Client client, ReadPlan.Role role, Follower follower) {
        Cause obstacle = readers.admit(read, client);
        if (obstacle == null
                && (request.message().body().size() > MAX_EDITED
                        || !request.message().checksumMatches())) {
            obstacle = Cause.NOT_EDITABLE;
        }
        if (obstacle != null) {
            // Most tailable cursors are never resumed, and one that names no id shows no sign of it.
            if (!read.tailable() || read.range().hasEnd() || fence.coverage().names(client.app())) {
                report(client, read.namespace(), false, obstacle);
            }
            request.forward(PollExchange.of(follower.sent(null)));
            return;
        }
        long arrived = System.nanoTime();
        // What the server will not name may be a view, whose bound is the more cautious.
        Consumer<@Nullable Kind> begin = kind -> {
            ReadPlan plan = readers.begin(read, client, role, kind == null || kind == Kind.VIEW);
            new Held(request, client, read.namespace(), plan, follower, arrived).proceed();
        };
        request.hold(() -> {});
        Kind known = collections.known(read.namespace());
        if (known == null) {
            collections.ask(read.namespace(), request, begin);
        } else {
            begin.accept(known);
        }
    }

    /** Counts a read, and logs it if the fence did not protect it. */
    void report(Client client, String namespace, boolean waited, @Nullable Cause cause) {
        readers.count(waited, cause);
        if (cause != null) {
            events.publishNow(timing -> new Event.Unfenced(timing, client, namespace, cause));
        }
    }

    private final class Held {
        private final Request request;
        private final Connection connection;
        private final Document command;
        private final Client client;
        private final String namespace;
        private final ReadPlan plan;
        private final Follower follower;
        private final long arrived;

        Held(Request request, Client client, String namespace, ReadPlan plan, Follower follower, long arrived) {
            this.request = request;
            this.connection = request.connection();
            this.command = request.message().body();
            this.client = client;
            this.namespace = namespace;
            this.plan = plan;
            this.follower = follower;
            this.arrived = arrived;
            long maxTime = command.get("maxTimeMS").number(0);
            if (maxTime > 0) {
                // Drivers that set it from a timeout of their own need the rest for the read itself.
                plan.holdAtMost(maxTime - maxTime / 4, Cause.MAX_TIME);
            }
        }

        void proceed() {
            long held = millisUntil(System.nanoTime());
            if (connection.clientLeftAt().isPresent()) {
                plan.holdAtMost(0, Cause.HANG_UP);
            } else if (connection.isDraining()) {
                plan.holdAtMost(held + drainPatience, Cause.DRAIN);
            }
            Step step = plan.next(held);
            if (step instanceof Step.Ask ask) {
                probe(ask.probe(), held);
            } else if (step instanceof Step.Send send) {
                send(send, held);
            } else if (fence.needsTransactionLimit()) {
                askTransactionLimit();
            } else {
                connection.later(CHECK_EVERY_MILLIS, this::proceed);
            }
        }

        private void probe(ReadEdits.Probe probe, long held) {
            int millis = (int) Math.min(Math.max(plan.patience() - held, LEAST_PROBE_MILLIS), MOST_PROBE_MILLIS);
            request.ask(ReadEdits.probe(command, probe, millis), reply -> {
                Status status = Status.of(reply);
                if (TURNED_AWAY.contains(status.code())) {
                    // The read will get the same answer, and its driver should not have to wait for that.
                    request.forward(PollExchange.of(follower.sent(null)));
                    return;
                }
                if (status.ok()) {
                    plan.found(ReadEdits.probed(reply));
                } else {
                    plan.probeFailed();
                }
                proceed();
            });
        }

        /** The server ends an abandoned transaction without telling anyone. */
        private void askTransactionLimit() {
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
                proceed();
            });
        }

        private void send(Step.Send send, long held) {
            IdInterval hidden = send.hidden();
            if (hidden != null
                    && !request.frame().apply(request.message().withBody(ReadEdits.hiding(command, hidden)))) {
                send(new Step.Send(null, send.waited(), Cause.NOT_EDITABLE), held);
                return;
            }
            Polls.Progress reader = follower.sent(hidden == null ? null : hidden.lower());
            if (connection.clientLeftAt().isPresent()) {
                // It misses nothing, so it leaves no record.
                readers.count(send.waited(), Cause.HANG_UP);
                noteHangUp(held);
                request.forward(PollExchange.of(reader));
            } else {
                report(client, namespace, send.waited(), send.cause());
                // The hold may have used up the time that the reader would have waited for the answer.
                request.forward(new PollExchange(reader, () -> noteHangUp(held)));
            }
        }

        private void noteHangUp(long held) {
            connection.clientLeftAt().ifPresent(left -> {
                long endured = Math.min(held, millisUntil(left));
                if (endured >= NOTICEABLE_MILLIS) {
                    plan.readerHungUp(endured);
                }
            });
        }

        private long millisUntil(long nanoTime) {
            return TimeUnit.NANOSECONDS.toMillis(nanoTime - arrived);
        }
    }
}
