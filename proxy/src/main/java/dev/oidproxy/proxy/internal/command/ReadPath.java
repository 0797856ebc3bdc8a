package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.codec.internal.Read;
import dev.oidproxy.proxy.internal.events.Polls;
import dev.oidproxy.proxy.internal.fence.Coverage;
import dev.oidproxy.proxy.internal.fence.ReadPlan.Role;
import dev.oidproxy.proxy.internal.net.Exchange;
import dev.oidproxy.proxy.internal.net.Request;
import dev.oidproxy.proxy.internal.topology.Member;

/** Sends each read on, through the fence if that covers it, and has those that go by {@code _id} followed for the log. */
public final class ReadPath {
    private final Polls polls;
    private final Coverage coverage;
    private final ReadHolder holder;

    public ReadPath(Polls polls, Coverage coverage, ReadHolder holder) {
        this.polls = polls;
        this.coverage = coverage;
        this.holder = holder;
    }

    void handle(Request request, Peer peer) {
        Document command = request.message().body();
        Client client = peer.client();
        Read read = Read.of(command);
        if (read instanceof IdRead byId) {
            Role role = roleOf(peer.member(), command);
            ReadHolder.Follower follower = cutAt -> polls.sent(
                    client, byId, cutAt, role == Role.SECONDARY, peer.member().clockOffsetMicros());
            if (coverage.covers(byId.namespace(), client.app()) && request.expectsReply()) {
                holder.hold(request, byId, client, role, follower);
            } else {
                request.forward(PollExchange.of(follower.sent(null)));
            }
            return;
        }
        if (read == Read.Other.NOT_BY_ID
                && coverage.names(client.app())
                && coverage.covers(Commands.namespace(command), client.app())) {
            holder.report(client, Commands.namespace(command), false, Event.Unfenced.Cause.NOT_BY_ID);
        }
        polls.sentOther(client, command);
        request.forward(Exchange.PLAIN);
    }

    void handleGetMore(Request request, Peer peer) {
        request.forward(
                PollExchange.of(polls.more(peer.client(), request.message().body())));
    }

    private static Role roleOf(Member member, Document command) {
        if (member.isMongos()) {
            String preference =
                    command.get("$readPreference").document().get("mode").text("primary");
            return preference.startsWith("primary") ? Role.PRIMARY : Role.SECONDARY;
        }
        return !member.isInReplicaSet() ? Role.STANDALONE : member.isPrimary() ? Role.PRIMARY : Role.SECONDARY;
    }
}
