package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.UnreadableException;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteType;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.events.LogListener;
import dev.oidproxy.proxy.internal.events.LogScope;
import dev.oidproxy.proxy.internal.events.Pending;
import dev.oidproxy.proxy.internal.events.PendingDrop;
import dev.oidproxy.proxy.internal.events.PendingEnd;
import dev.oidproxy.proxy.internal.net.Connection;
import dev.oidproxy.proxy.internal.net.Exchange;
import dev.oidproxy.proxy.internal.net.Frame;
import dev.oidproxy.proxy.internal.net.Request;
import dev.oidproxy.proxy.internal.net.RequestHandler;
import dev.oidproxy.proxy.internal.topology.Member;
import dev.oidproxy.proxy.internal.topology.Topology;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads each request's name, and decides who handles it. */
public final class CommandRouter {
    private static final int AUTHENTICATION_FAILED = 18;
    private static final int OUT_OF_DISK_SPACE = 14031;
    private static final String LOG_FAILING =
            "oidproxy cannot write its audit log, and audit-on-failure is set to refuse writes";

    private final WritePath writes;
    private final ReadPath reads;
    private final Topology topology;
    private final CollectionKinds collections;
    private final EventStream events;
    private final LogListener log;
    private final LogScope scope;
    private final Logins logins;

    public CommandRouter(
            WritePath writes,
            ReadPath reads,
            Topology topology,
            CollectionKinds collections,
            EventStream events,
            LogListener log,
            LogScope scope,
            Logins logins) {
        this.writes = writes;
        this.reads = reads;
        this.topology = topology;
        this.collections = collections;
        this.events = events;
        this.log = log;
        this.scope = scope;
        this.logins = logins;
    }

    public RequestHandler handlerFor(Connection connection, Member member) {
        Peer peer = new Peer(connection, member);
        return frame -> handle(connection, frame, peer);
    }

    private void handle(Connection connection, Frame frame, Peer peer) {
        boolean expectsReply = true;
        Reason unread;
        try {
            ByteBuffer plain = frame.plain();
            expectsReply = Message.expectsReply(plain);
            unread = switch (Header.of(plain).opcode()) {
                case Header.OP_MSG, Header.OP_QUERY -> route(new Request(connection, frame), peer);
                case Header.OP_INSERT, Header.OP_UPDATE -> Reason.LEGACY_OPCODE;
                case Header.OP_GET_MORE, Header.OP_DELETE, Header.OP_KILL_CURSORS -> {
                    connection.forward(frame, expectsReply, false, Exchange.PLAIN);
                    yield null;
                }
                default -> Reason.UNKNOWN_OPCODE;
            };
        } catch (UnreadableException e) {
            unread = reasonFor(e);
        }
        if (unread != null) {
            recordUnread(peer.client(), unread);
            // It may have been a write, so its reply waits for its record too.
            connection.forward(
                    frame, expectsReply, false, Exchange.always(() -> RecordedExchange.forwardWhenKept(log)));
        }
    }

    /**
     * Returns null once the request is in other hands, else why it is to go unread. Throws {@link UnreadableException}
     * only while the request is still as it came, and unsent.
     */
    private @Nullable Reason route(Request request, Peer peer) {
        Document command = request.message().command();
        String name = command.first().name();
        WriteType write = WriteType.of(name);
        if (logins.refuses(name, command)) {
            request.refuse(AUTHENTICATION_FAILED, "AuthenticationFailed", Logins.REFUSAL);
        } else if (Commands.isHello(name)) {
            peer.introduce(command);
            logins.forward(request, name, new HelloExchange(peer.member(), command, topology), peer);
        } else if (request.message().header().opcode() == Header.OP_QUERY) {
            if (write != null) {
                return Reason.LEGACY_OPCODE;
            }
            logins.forward(request, name, Exchange.PLAIN, peer);
        } else if (write != null) {
            routeWrite(request, WriteCommand.read(write, request.message()), peer);
        } else {
            routeOther(request, name, peer);
        }
        return null;
    }

    private void routeWrite(Request request, WriteCommand command, Peer peer) {
        if (command.spans().isEmpty()) {
            request.forward(Exchange.PLAIN);
        } else if (log.refusesWrites() && scope.includes(command)) {
            request.refuse(OUT_OF_DISK_SPACE, "OutOfDiskSpace", LOG_FAILING);
        } else {
            writes.handle(request, command, peer);
        }
    }

    private void routeOther(Request request, String name, Peer peer) {
        switch (name) {
            case "find", "aggregate", "distinct" -> reads.handle(request, peer);
            case "getMore" -> reads.handleGetMore(request, peer);
            case "commitTransaction", "abortTransaction" -> {
                Pending end = PendingEnd.arrived(
                        events, peer.client(), request.message().body());
                request.forward(end == null ? Exchange.PLAIN : new RecordedExchange(end, log, 0, () -> {}));
            }
            case "create" -> request.forward(collections.creation());
            case "drop", "dropDatabase", "renameCollection" -> {
                Pending drop =
                        new PendingDrop(events, peer.client(), request.message().body());
                request.forward(new RecordedExchange(drop, log, 0, collections.change()));
            }
            default -> logins.forward(request, name, Exchange.PLAIN, peer);
        }
    }

    private void recordUnread(Client client, Reason reason) {
        if (logins.guardsIdentity() && reason != Reason.LEGACY_OPCODE) {
            throw new ProtocolException("a request could not be read, so it might log in with the proxy's certificate");
        }
        if (log.refusesWrites()) {
            throw new ProtocolException(LOG_FAILING);
        }
        events.publishNow(timing -> new Event.Unread(timing, client, reason));
    }

    private static Reason reasonFor(UnreadableException e) {
        return switch (e.problem()) {
            case MALFORMED -> Reason.MALFORMED;
            case UNKNOWN_SECTION -> Reason.UNKNOWN_SECTION;
            case UNKNOWN_COMPRESSOR -> Reason.UNKNOWN_COMPRESSOR;
            case OVERSIZED -> throw new ProtocolException(String.valueOf(e.getMessage()));
        };
    }
}
