package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Compression;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.UnreadableException;
import dev.oidproxy.proxy.internal.net.Exchange.Verdict;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** From the server to the client: matches each reply to its request and carries out that exchange's verdict. */
final class ReplyPath implements FrameReader.Sink {
    /** With this much unanswered, a connection reads no further requests until replies come. */
    private static final int MAX_PENDING = 1000;

    private static final long MAX_PENDING_HEAP = 1 << 20;

    private record Expected(int requestId, boolean mayStream, Exchange exchange) {}

    private final Connection connection;
    private final Channel client;
    private final Outlet toClient;
    private final Connection.Shared shared;
    private final FrameReader reader;
    private final Runnable letGo;

    /** Servers answer in order, and request ids may repeat, so this is a queue and not a map. */
    private final Deque<Expected> pending = new ArrayDeque<>(2);

    private long pendingHeap;
    private @Nullable Frame held;

    ReplyPath(Connection connection, Channel client, Channel upstream, Connection.Shared shared) {
        this.connection = connection;
        this.client = client;
        this.toClient = new Outlet(client);
        Runnable forward = () -> resumeWith(Verdict.FORWARD, null);
        this.letGo = () -> client.eventLoop().execute(forward);
        this.shared = shared;
        this.reader = new FrameReader(upstream, shared.stallTimeout(), shared.workers(), this);
    }

    FrameReader reader() {
        return reader;
    }

    void expect(int requestId, boolean mayStream, Exchange exchange) {
        pending.add(new Expected(requestId, mayStream, exchange));
        pendingHeap += exchange.heapBytes();
    }

    boolean isFull() {
        return pending.size() >= MAX_PENDING || pendingHeap > MAX_PENDING_HEAP;
    }

    boolean isIdle() {
        return reader.isIdle()
                && pending.stream().noneMatch(each -> each.exchange().delaysShutdown());
    }

    /** Whether a reply is awaited, or held, that the log needs. */
    boolean outlastsClient() {
        return held != null || pending.stream().anyMatch(each -> each.exchange().outlastsClient());
    }

    boolean holdsRequest() {
        return pending.stream().anyMatch(each -> each.exchange().holdsRequest());
    }

    /** Gives up on every reply. */
    void stop() {
        reader.stop();
        if (held != null) {
            held.release();
            held = null;
        }
        while (!pending.isEmpty()) {
            takeFirst().exchange().lost();
        }
    }

    @Override
    public long admit(Header header, ByteBuffer head) {
        Expected request = find(header.responseTo());
        if (request == null) {
            return FrameReader.STREAM;
        }
        boolean compressed = header.opcode() == Header.OP_COMPRESSED;
        // Whether a compressed stream goes on can only be read inside the reply.
        if (request.exchange().readsReply() || (request.mayStream() && compressed)) {
            return (long) header.length() + (compressed ? Compression.expandedLength(head) : 0);
        }
        complete(header, request.mayStream() && Message.continuesStream(head)).passed();
        return FrameReader.STREAM;
    }

    /** Leaves the request first in the queue. Any before it were passed over and will get no reply. */
    private @Nullable Expected find(int responseTo) {
        Expected first = pending.peek();
        if (first == null || first.requestId() == responseTo) {
            return first;
        }
        if (pending.stream().noneMatch(each -> each.requestId() == responseTo)) {
            return null;
        }
        while (pending.element().requestId() != responseTo) {
            takeFirst().exchange().lost();
        }
        return pending.element();
    }

    private Exchange complete(Header reply, boolean continues) {
        Exchange exchange = takeFirst().exchange();
        if (continues && client.isActive()) {
            // The next reply of a stream answers this one, not the request.
            pending.addFirst(new Expected(reply.requestId(), true, exchange.following()));
        }
        return exchange;
    }

    private Expected takeFirst() {
        Expected first = pending.remove();
        pendingHeap -= first.exchange().heapBytes();
        return first;
    }

    @Override
    public Budget budgetFor(long worstCase) {
        return shared.budgets().replies();
    }

    @Override
    public boolean isPrompt() {
        return true;
    }

    @Override
    public void piece(ByteBuf piece) {
        toClient.write(piece);
    }

    @Override
    public void message(Frame frame) {
        Message reply = read(frame);
        boolean continues = reply != null && pending.element().mayStream() && Message.continuesStream(frame.plain());
        Exchange exchange = complete(frame.header(), continues);
        Verdict verdict = Verdict.FORWARD;
        if (!exchange.readsReply()) {
            exchange.passed();
        } else {
            try {
                verdict = reply == null ? exchange.unreadable() : exchange.answered(reply.body());
            } catch (UnreadableException e) {
                verdict = exchange.unreadable();
            }
        }
        carryOut(verdict, frame);
    }

    private static @Nullable Message read(Frame frame) {
        try {
            return Message.parse(frame.plain());
        } catch (UnreadableException e) {
            return null;
        }
    }

    private void carryOut(Verdict verdict, Frame frame) {
        if (verdict instanceof Verdict.Gated gated) {
            held = frame;
            reader.hold();
            gated.gate().accept(letGo);
        } else if (verdict instanceof Verdict.Later later) {
            held = frame;
            reader.hold();
            later.verdict().whenCompleteAsync(this::resumeWith, client.eventLoop());
        } else if (verdict instanceof Verdict.Substitute substitute) {
            frame.release();
            toClient.write(Unpooled.wrappedBuffer(substitute.message()));
        } else {
            if (verdict instanceof Verdict.Rewrite rewrite) {
                frame.apply(Message.parse(frame.plain()).withBody(rewrite.body()));
            }
            connection.write(toClient, frame);
        }
    }

    private void resumeWith(Verdict verdict, @Nullable Throwable failure) {
        Frame frame = held;
        if (frame == null) {
            return;
        }
        if (failure != null) {
            failed(failure);
            return;
        }
        held = null;
        try {
            carryOut(verdict, frame);
        } catch (RuntimeException | OutOfMemoryError e) {
            frame.release();
            failed(e);
        }
        reader.resume();
    }

    @Override
    public void flush() {
        toClient.flush();
        connection.repliesMoved();
    }

    @Override
    public void ended() {
        connection.close();
    }

    @Override
    public void failed(Throwable cause) {
        shared.warnings().about("closed a connection to " + connection.server(), cause);
        connection.close();
    }
}
