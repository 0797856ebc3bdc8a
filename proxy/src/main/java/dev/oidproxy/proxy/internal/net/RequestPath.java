package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Compression;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.IdInsertion;
import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import java.nio.ByteBuffer;

/** From the client to the server: says how much memory each request may need, and hands it over whole. */
final class RequestPath implements FrameReader.Sink {
    private final Connection connection;
    private final RequestHandler handler;
    private final Budgets budgets;
    private final PeerWarnings warnings;
    private boolean first = true;

    RequestPath(Connection connection, RequestHandler handler, Budgets budgets, PeerWarnings warnings) {
        this.connection = connection;
        this.handler = handler;
        this.budgets = budgets;
        this.warnings = warnings;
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
        return budgets.forRequest(worstCase);
    }

    @Override
    public void message(Frame frame) {
        handler.handle(frame);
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
        warnings.about("closed " + connection, cause);
        // The requests before the bad one still get their replies.
        connection.flushRequests();
        connection.drain();
    }
}
