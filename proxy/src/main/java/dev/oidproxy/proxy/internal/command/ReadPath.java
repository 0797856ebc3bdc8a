package dev.oidproxy.proxy.internal.command;

import java.io.Reader;
import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.codec.internal.Read;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.events.Polls;
import dev.oidproxy.proxy.internal.fence.Coverage;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FencedRead;
import dev.oidproxy.proxy.internal.fence.FencedReads;
import dev.oidproxy.proxy.internal.net.Exchange;
import dev.oidproxy.proxy.internal.net.Request;
import dev.oidproxy.proxy.internal.topology.Member;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sends each {@code find} and {@code aggregate} on: untouched, followed for the log, or through the fence. */
public final class ReadPath {
    /** Leaves room for the cut in the largest command that every server takes. */
    private static final int MAX_EDITED = 16 * 1024 * 1024 - 1024;

    private final Fence fence;
    private final FencedReads fenced;
    private final CollectionKinds collections;
    private final Polls polls;
    private final EventStream events;
    private final Duration drainTimeout;

    public ReadPath(
            Fence fence, FencedReads fenced, CollectionKinds collections, EventStream events, Duration drainTimeout) {
        this.fence = fence;
        this.fenced = fenced;
        this.collections = collections;
        this.polls = new Polls(events);
        this.events = events;
        this.drainTimeout = drainTimeout;
    }

    void handleGetMore(Request request, Client client) {
        request.forward(PollExchange.of(polls.more(client, request.message().body())));
    }

    void handle(Request request, Client client, Member member) {
        Document command = request.message().body();
        Read read = Read.of(command);
        Coverage coverage = fence.coverage();
        if (read instanceof IdRead byId) {
            // Most tailable cursors are never resumed, and one that names no id shows no sign of it.
            boolean plainTail = byId.tailable() && !byId.range().hasEnd() && !coverage.names(client.app());
            Reading reading = new Reading(client, byId, member, serverFor(command, member));
            if (coverage.covers(byId.namespace(), client.app()) && request.expectsReply()) {
                fence(request, reading, plainTail);
            } else {
                request.forward(PollExchange.of(reading.sent(null)));
            }
            return;
        }
        if (read == Read.Other.NOT_BY_ID && coverage.names(client.app())) {
            String namespace = Commands.namespace(command);
            if (coverage.covers(namespace, client.app())) {
                report(client, namespace, false, Cause.NOT_BY_ID);
            }
        }
        polls.sentOther(client, command);
        request.forward(Exchange.PLAIN);
    }

    private void fence(Request request, Reading reading, boolean plainTail) {
        Cause obstacle = fenced.admit(reading.read, reading.client);
        if (obstacle == null
                && (request.message().body().size() > MAX_EDITED
                        || !request.message().checksumMatches())) {
            obstacle = Cause.NOT_EDITABLE;
        }
        if (obstacle == null) {
            new HeldRead(request, reading, fence, collections, drainTimeout).start();
            return;
        }
        if (!plainTail) {
            reading.report(false, obstacle);
        }
        request.forward(PollExchange.of(reading.sent(null)));
    }

    private void report(Client client, String namespace, boolean waited, @Nullable Cause cause) {
        fenced.count(waited, cause);
        if (cause != null) {
            events.publishNow(timing -> new Event.Unfenced(timing, client, namespace, cause));
        }
    }

    private static FencedRead.Server serverFor(Document command, Member member) {
        if (!member.isMongos()) {
            return !member.isInReplicaSet()
                    ? FencedRead.Server.STANDALONE
                    : member.isPrimary() ? FencedRead.Server.PRIMARY : FencedRead.Server.SECONDARY;
        }
        String preference =
                command.get("$readPreference").document().get("mode").text("primary");
        return preference.startsWith("primary") ? FencedRead.Server.PRIMARY : FencedRead.Server.SECONDARY;
    }

    /** One read by {@code _id}, with who sent it and where it goes. */
    final class Reading {
        final Client client;
        final IdRead read;
        private final Member member;
        private final FencedRead.Server server;

        private Reading(Client client, IdRead read, Member member, FencedRead.Server server) {
            this.client = client;
            this.read = read;
            this.member = member;
            this.server = server;
        }

        FencedRead begin(boolean view) {
            return fenced.begin(read, client, server, view);
        }

        void report(boolean waited, @Nullable Cause cause) {
            ReadPath.this.report(client, read.namespace(), waited, cause);
        }

        /** Its reader has left, so it misses nothing and leaves no record. */
        void countHangUp() {
            fenced.count(true, Cause.HANG_UP);
        }

        Polls.@Nullable Reader sent(@Nullable Oid cutAt) {
            return polls.sent(client, read, cutAt, server == FencedRead.Server.SECONDARY, member.clockOffsetMicros());
        }
    }
}
