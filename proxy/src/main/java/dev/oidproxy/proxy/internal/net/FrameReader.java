package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import dev.oidproxy.proxy.internal.net.Budget.Lease;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Cuts what one channel receives into messages. Unlike Netty's decoders it can stop between two messages of one read,
 * which is how everything behind a held message keeps its place.
 */
final class FrameReader {
    /** What {@link Sink#admit} returns for a message that is to be passed on in pieces, unread. */
    static final long STREAM = -1;

    /** A message that has come whole and needs no more than this is handled on the spot, with no lease. */
    private static final long UNLEASED_WORST_CASE = 512 * 1024;

    /** A message asks for its lease only once so much has come, so a bare header reserves nothing. */
    private static final int EARNEST_BYTES = 16 * 1024;

    private static final int HTTP_GET = 0x20544547;
    private static final int HTTP_REPLY = 0x50545448;
    private static final int PROXY_VERSION_1 = 0x584f5250;
    private static final int PROXY_VERSION_2 = 0x0a0d0a0d;

    interface Sink {
        /** Called once a message, with its first bytes. Returns the most memory it can need, or {@link #STREAM}. */
        long admit(Header header, ByteBuffer head);

        Budget budgetFor(long worstCase);

        /** Whether the peer can be trusted to send a message as fast as it is read, as a server does. */
        default boolean isPrompt() {
            return false;
        }

        /** Takes over the frame, unless it throws. */
        void message(Frame frame);

        /** Takes over a piece of a streamed message. */
        default void piece(ByteBuf piece) {
            piece.release();
        }

        /** No more can be done for now. */
        void flush();

        /** The peer has finished, and all that it sent has been handled. */
        void ended();

        /** The reader has stopped. */
        void failed(Throwable cause);
    }

    private final Channel channel;
    private final Sink sink;
    private final Workers workers;
    private final StallTimer stall;
    private final String stallMessage;

    private ByteBuf input = Unpooled.EMPTY_BUFFER;
    private @Nullable Header header;
    private long worstCase;
    private int remaining;
    private @Nullable Collector collector;

    /** With a worker while the reader is held, and next to be delivered after that. */
    private @Nullable Frame prepared;

    private int holds;
    private boolean blocked;
    private boolean endOfInput;
    private long endedAt;
    private boolean stopped;
    private boolean pumping;
    private boolean pumpAgain;

    FrameReader(Channel channel, Duration stallTimeout, Workers workers, Sink sink) {
        this.workers = workers;
        this.channel = channel;
        this.sink = sink;
        this.stallMessage = "a half-sent message stalled; stall-timeout is " + stallTimeout.toMillis() + " ms";
        this.stall = new StallTimer(channel.eventLoop(), stallTimeout, () -> fail(new ProtocolException(stallMessage)));
    }

    void receive(ByteBuf bytes) {
        if (stopped) {
            bytes.release();
            return;
        }
        stall.received(bytes.readableBytes());
        if (collector == null || !collector.filled(bytes)) {
            input = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(channel.alloc(), input, bytes);
        }
        pump();
    }

    /** Where the next bytes belong, if that is known. Bytes that are read into it need no copying. */
    @Nullable
    ByteBuf room() {
        return collector == null ? null : collector.room(input);
    }

    void endOfInput() {
        if (!endOfInput) {
            endedAt = System.nanoTime();
        }
        endOfInput = true;
        pump();
    }

    /** Delivers nothing until a matching {@link #resume}. */
    void hold() {
        holds++;
    }

    void resume() {
        holds--;
        pump();
    }

    /** Back-pressure: whether the other channel has more to write than it should. */
    void setBlocked(boolean blocked) {
        this.blocked = blocked;
        if (!blocked) {
            pump();
        }
    }

    /** By {@link System#nanoTime}. */
    OptionalLong inputEndedAt() {
        return endOfInput ? OptionalLong.of(endedAt) : OptionalLong.empty();
    }

    boolean isIdle() {
        return stopped || (holds == 0 && header == null && !input.isReadable());
    }

    void stop() {
        stopped = true;
        stall.stop();
        input.release();
        input = Unpooled.EMPTY_BUFFER;
        if (collector != null) {
            collector.release();
            collector = null;
        }
        if (prepared != null) {
            prepared.release();
            prepared = null;
        }
    }

    private boolean isRunning() {
        return holds == 0 && !blocked && !stopped;
    }

    private void pump() {
        // Writing and flushing can unblock this reader while it is still at work.
        pumpAgain = true;
        if (pumping || stopped) {
            return;
        }
        pumping = true;
        try {
            while (pumpAgain) {
                pumpAgain = false;
                boolean progress = true;
                while (progress && isRunning()) {
                    progress = step();
                }
                sink.flush();
            }
            rest();
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        } finally {
            pumping = false;
        }
    }

    private void rest() {
        if (!input.isReadable()) {
            input.release();
            input = Unpooled.EMPTY_BUFFER;
        } else if (input.refCnt() == 1) {
            input.discardSomeReadBytes();
        }
        if (isRunning() && endOfInput) {
            stop();
            sink.ended();
        } else if (!stopped) {
            // With nothing queued, one more read costs little, and only a read shows that the peer has left.
            boolean watching = !blocked && !endOfInput && header == null && !input.isReadable();
            channel.config().setAutoRead(isRunning() || watching);
            boolean halfSent = header == null ? input.isReadable() : worstCase != STREAM;
            if (isRunning() && halfSent) {
                stall.start();
            } else {
                stall.stop();
            }
        }
    }

    private void fail(Throwable cause) {
        stop();
        sink.failed(cause);
    }

    /** Returns whether it got anywhere. */
    private boolean step() {
        Header current = header;
        if (current == null) {
            return readHead();
        }
        Frame ready = prepared;
        if (ready != null) {
            prepared = null;
            deliver(ready);
            return true;
        }
        return worstCase == STREAM ? stream() : collect(current);
    }

    private boolean readHead() {
        if (input.readableBytes() < Integer.BYTES) {
            return false;
        }
        int length = input.getIntLE(input.readerIndex());
        if (length == HTTP_GET || length == HTTP_REPLY) {
            throw new ProtocolException("it speaks HTTP, not the MongoDB wire protocol");
        }
        if (length == PROXY_VERSION_1 || length == PROXY_VERSION_2) {
            throw new ProtocolException("it sends the PROXY protocol, and its address is not in proxy-protocol-from");
        }
        if (length < Header.SIZE || length > Header.MAX_LENGTH) {
            throw new ProtocolException("a message claims " + Integer.toUnsignedString(length) + " bytes, outside "
                    + Header.SIZE + " to " + Header.MAX_LENGTH + "; it may be TLS or another protocol");
        }
        int headLength = Math.min(length, Message.HEAD_SIZE);
        if (input.readableBytes() < headLength) {
            return false;
        }
        ByteBuffer head = Frame.view(input, headLength);
        header = Header.of(head);
        remaining = length;
        worstCase = sink.admit(header, head);
        return true;
    }

    private boolean stream() {
        int length = Math.min(remaining, input.readableBytes());
        if (length == 0) {
            return false;
        }
        remaining -= length;
        if (remaining == 0) {
            header = null;
        }
        sink.piece(cut(length));
        return true;
    }

    private ByteBuf cut(int length) {
        if (length < input.readableBytes()) {
            return input.readRetainedSlice(length);
        }
        ByteBuf all = input;
        input = Unpooled.EMPTY_BUFFER;
        return all;
    }

    private boolean collect(Header current) {
        if (collector == null) {
            if (input.readableBytes() >= remaining && worstCase <= UNLEASED_WORST_CASE) {
                deliver(new Frame(current, cut(remaining), null));
                return true;
            }
            if (input.readableBytes() < Math.min(remaining, EARNEST_BYTES)) {
                return false;
            }
            Lease lease = sink.budgetFor(worstCase).claim(worstCase);
            Runnable granted = () -> channel.eventLoop().execute(this::resume);
            collector = new Collector(current, lease, sink.isPrompt(), granted);
        }
        Frame frame = collector.collect(input);
        if (frame == null) {
            if (collector.waitsForMemory()) {
                hold();
            }
            return false;
        }
        collector = null;
        if (frame.isHeavy()) {
            prepare(frame);
        } else {
            deliver(frame);
        }
        return true;
    }

    private void prepare(Frame frame) {
        prepared = frame;
        hold();
        workers.run(frame, frame::prepare, channel.eventLoop(), same -> resume(), this::fail);
    }

    private void deliver(Frame frame) {
        header = null;
        stall.stop();
        try {
            sink.message(frame);
        } catch (RuntimeException | OutOfMemoryError e) {
            frame.release();
            throw e;
        }
    }
}
