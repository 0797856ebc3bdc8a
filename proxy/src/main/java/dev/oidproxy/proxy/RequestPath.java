package dev.oidproxy.proxy;

import dev.oidproxy.audit.Reason;
import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Compression;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.IdInsertion;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.UnreadableException;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteType;
import java.nio.ByteBuffer;

/** From the client to the server: reads each request's name and decides who handles it. */
final class RequestPath implements FrameReader.Sink {
    private static final int AUTHENTICATION_FAILED = 18;
    private static final int OUT_OF_DISK_SPACE = 14031;
    private static final String LOG_FAILING =
            "oidproxy cannot write its audit log, and audit-on-failure is set to refuse writes";

    private final Connection connection;
    private final Peer peer;
    private final Services services;
    private final WritePath writes;
    private final ReadPath reads;
    private boolean first = true;

    RequestPath(Connection connection, Peer peer, Services services) {
        this.connection = connection;
        this.peer = peer;
        this.services = services;
        this.writes = new WritePath(peer, services);
        this.reads = new ReadPath(
                services.fence(),
                services.fencedReads(),
                services.collections(),
                services.readers(),
                services.journal(),
                services.limits().drainTimeout());
    }

    @Override
    public long admit(Header header, ByteBuffer head) {
        // A TLS greeting can pass for a length. Servers tell it apart by the same field.
        if (first && header.responseTo() != 0 && header.responseTo() != -1) {
            throw new ProtocolException("its first bytes are not a MongoDB request; it may be using TLS");
        }
        first = false;
        if (header.opcode() != Header.OP_COMPRESSED || !Compression.hasData(head)) {
            return (long) header.length() + IdInsertion.bound(header.length());
        }
        // The expanded copy is freed before the edited one is compressed, and is the smaller of the two.
        int edited = IdInsertion.bound(Compression.expandedLength(head));
        return (long) header.length() + edited + Compression.bound(edited);
    }

    @Override
    public Budget budgetFor(long worstCase) {
        return services.budgets().forRequest(worstCase);
    }

    @Override
    public void message(Frame frame) {
        ByteBuffer plain;
        try {
            plain = frame.plain();
        } catch (UnreadableException e) {
            forwardUnread(frame, true, reasonFor(e));
            return;
        }
        boolean expectsReply = Message.expectsReply(plain);
        try {
            switch (Header.of(plain).opcode()) {
                case Header.OP_MSG, Header.OP_QUERY -> route(new Request(connection, frame));
                case Header.OP_INSERT, Header.OP_UPDATE -> forwardUnread(frame, false, Reason.LEGACY_OPCODE);
                case Header.OP_GET_MORE, Header.OP_DELETE, Header.OP_KILL_CURSORS ->
                    connection.forward(frame, expectsReply, false, Exchange.PLAIN);
                default -> forwardUnread(frame, expectsReply, Reason.UNKNOWN_OPCODE);
            }
        } catch (UnreadableException e) {
            forwardUnread(frame, expectsReply, reasonFor(e));
        }
    }

    /** Throws {@link UnreadableException} only while the request is still as it came, and unsent. */
    private void route(Request request) {
        Document command = request.message().command();
        String name = command.first().name();
        WriteType write = WriteType.of(name);
        boolean legacy = request.message().header().opcode() == Header.OP_QUERY;
        if (services.guardsIdentity() && Logins.usesCertificate(name, command)) {
            request.refuse(AUTHENTICATION_FAILED, "AuthenticationFailed", Logins.REFUSAL);
        } else if (Commands.isHello(name)) {
            peer.introduce(command);
            request.forward(new HelloExchange(connection.member(), command, services));
        } else if (write != null && legacy) {
            forwardUnread(request.frame(), true, Reason.LEGACY_OPCODE);
        } else if (write != null) {
            routeWrite(request, WriteCommand.read(write, request.message()));
        } else if (!legacy && (name.equals("find") || name.equals("aggregate"))) {
            reads.handle(request, peer.client(), connection.member());
        } else {
            request.forward(legacy ? Exchange.PLAIN : exchangeFor(name, request));
        }
    }

    private void routeWrite(Request request, WriteCommand command) {
        if (command.spans().isEmpty()) {
            request.forward(Exchange.PLAIN);
        } else if (services.journal().refusesWrites()) {
            request.refuse(OUT_OF_DISK_SPACE, "OutOfDiskSpace", LOG_FAILING);
        } else {
            writes.handle(request, command);
        }
    }

    private Exchange exchangeFor(String name, Request request) {
        Document command = request.message().body();
        return switch (name) {
            case "getMore" -> services.readers().more(peer.client(), command);
            case "commitTransaction", "abortTransaction" -> TransactionExchange.of(command, peer.client(), services);
            case "create", "drop", "dropDatabase", "renameCollection" ->
                services.collections().change();
            default -> Exchange.PLAIN;
        };
    }

    private void forwardUnread(Frame frame, boolean expectsReply, Reason reason) {
        if (services.guardsIdentity() && reason != Reason.LEGACY_OPCODE) {
            throw new ProtocolException("a request could not be read, so it might log in with the proxy's certificate");
        }
        if (services.journal().refusesWrites()) {
            throw new ProtocolException(LOG_FAILING);
        }
        services.journal().unread(peer.client(), reason);
        connection.forward(frame, expectsReply, false, Exchange.PLAIN);
    }

    private static Reason reasonFor(UnreadableException e) {
        return switch (e.problem()) {
            case MALFORMED -> Reason.MALFORMED;
            case UNKNOWN_SECTION -> Reason.UNKNOWN_SECTION;
            case UNKNOWN_COMPRESSOR -> Reason.UNKNOWN_COMPRESSOR;
            case OVERSIZED -> throw new ProtocolException(String.valueOf(e.getMessage()));
        };
    }

    @Override
    public void flush() {
        connection.flushRequests();
    }

    @Override
    public void ended() {
        connection.requestsEnded();
    }

    @Override
    public void failed(Throwable cause) {
        services.complaints().about("closed " + peer, cause);
        // The requests before the bad one still get their replies.
        connection.flushRequests();
        connection.drain();
    }
}
