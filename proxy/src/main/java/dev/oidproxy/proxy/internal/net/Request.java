package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import dev.oidproxy.proxy.internal.net.Exchange.Verdict;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A command that has been read and not yet sent. The message is valid until the frame is edited or sent. */
public final class Request {
    private static final Document PING =
            new DocumentBuilder().put("ping", 1).put("$db", "admin").build();
    private static final Verdict NOTHING = new Verdict.Substitute(new byte[0]);

    private final Connection connection;
    private final Frame frame;
    private final Message message;
    private final boolean expectsReply;
    private final boolean mayStream;
    private boolean held;

    public Request(Connection connection, Frame frame) {
        this.connection = connection;
        this.frame = frame;
        this.message = Message.parse(frame.plain());
        this.expectsReply = Message.expectsReply(frame.plain());
        this.mayStream = Message.allowsStream(frame.plain());
    }

    public Connection connection() {
        return connection;
    }

    public Frame frame() {
        return frame;
    }

    public Message message() {
        return message;
    }

    public boolean expectsReply() {
        return expectsReply;
    }

    /** Keeps the requests behind this one back until it is forwarded. If the connection closes first, it is dropped. */
    public void hold(Runnable onDropped) {
        held = true;
        Budget.Lease lease = frame.lease();
        if (lease != null) {
            connection.watch(lease);
        }
        connection.holdRequests(() -> {
            frame.release();
            onDropped.run();
        });
    }

    /** While it is held, has work on its frame done off the event loop. A failure closes the connection. */
    public <T> void offload(Supplier<T> work, Consumer<T> then) {
        connection.offload(frame, work, then);
    }

    /** While it is held, sends a command of the proxy's own. A reply that cannot be read is given as an empty one. */
    public void ask(Document command, Consumer<Document> onReply) {
        connection.ask(frame.header().requestId(), command, new Exchange() {
            @Override
            public boolean readsReply() {
                return true;
            }

            @Override
            public boolean holdsRequest() {
                return true;
            }

            @Override
            public Verdict answered(Document reply) {
                onReply.accept(reply);
                return NOTHING;
            }

            @Override
            public Verdict unreadable() {
                return answered(Document.EMPTY);
            }

            @Override
            public void lost() {
                connection.close();
            }
        });
    }

    /** Keeps part of the request's memory reserved after it is sent. Returns what frees it. */
    public Runnable keepMemory(long bytes) {
        Budget.Lease lease = frame.lease();
        if (lease == null) {
            return () -> {};
        }
        Budget.Lease kept = lease.split(bytes);
        connection.watch(kept);
        return kept::release;
    }

    public void forward(Exchange exchange) {
        connection.forward(frame, expectsReply, mayStream, exchange);
        if (held) {
            connection.resumeRequests();
        }
    }

    /** Sends a command of the proxy's own right behind this one. Later requests wait for its answer. */
    public void forwardAndAsk(Exchange exchange, Document command, Consumer<Document> onReply) {
        connection.forward(frame, expectsReply, mayStream, exchange);
        connection.holdRequests(() -> {});
        ask(command, reply -> {
            onReply.accept(reply);
            connection.resumeRequests();
        });
    }

    /** Answers with an error. A ping goes to the server instead, which keeps the answer's place among the replies. */
    public void refuse(int code, String codeName, String why) {
        if (!expectsReply) {
            throw new ProtocolException(why);
        }
        Header header = message.header();
        int opcode = header.opcode() == Header.OP_QUERY ? Header.OP_REPLY : Header.OP_MSG;
        byte[] error = Message.encode(opcode, 0, header.requestId(), Commands.error(code, codeName, why));
        frame.release();
        connection.ask(header.requestId(), PING, Exchange.always(() -> new Verdict.Substitute(error)));
    }
}
