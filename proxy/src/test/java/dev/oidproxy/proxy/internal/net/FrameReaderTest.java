package dev.oidproxy.proxy.internal.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.codec.Compression;
import dev.oidproxy.codec.Header;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FrameReaderTest {
    private static final int STREAMED = 99;
    private static final Duration STALL = Duration.ofSeconds(10);

    private final Budget budget = new Budget(1 << 20);
    private final Workers workers = new Workers();
    private final List<Side> sides = new ArrayList<>();

    /** A reader that puts all that it is given back together. */
    private final class Side implements FrameReader.Sink {
        final EmbeddedChannel channel = new EmbeddedChannel();
        final FrameReader reader = new FrameReader(channel, STALL, workers, this);
        final ByteArrayOutputStream passed = new ByteArrayOutputStream();
        int messages;
        boolean holdAfterEach;
        boolean ended;
        Throwable failure;

        Side() {
            channel.freezeTime();
            sides.add(this);
        }

        void receive(byte[] bytes, int from, int to) {
            reader.receive(channel.alloc().directBuffer().writeBytes(bytes, from, to - from));
        }

        void pass(Duration time) {
            channel.advanceTimeBy(time.toMillis(), TimeUnit.MILLISECONDS);
            channel.runPendingTasks();
        }

        @Override
        public long admit(Header header, ByteBuffer head) {
            messages++;
            if (header.opcode() == Header.OP_COMPRESSED) {
                return header.length() + Compression.expandedLength(head);
            }
            return header.requestId() == STREAMED ? FrameReader.STREAM : header.length();
        }

        @Override
        public Budget budgetFor(long worstCase) {
            return budget;
        }

        @Override
        public void message(Frame frame) {
            byte[] bytes = new byte[frame.plain().limit()];
            frame.plain().get(0, bytes);
            passed.writeBytes(bytes);
            frame.release();
            if (holdAfterEach) {
                reader.hold();
            }
        }

        @Override
        public void piece(ByteBuf piece) {
            passed.writeBytes(ByteBufUtil.getBytes(piece));
            piece.release();
        }

        @Override
        public void flush() {}

        @Override
        public void ended() {
            ended = true;
        }

        @Override
        public void failed(Throwable cause) {
            failure = cause;
        }
    }

    @AfterEach
    void nothingStaysReserved() {
        sides.forEach(side -> side.reader.stop());
        assertThat(budget.used()).isZero();
        assertThat(budget.waiting()).isZero();
    }

    private static byte[] messages(int... idsAndSizes) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (int i = 0; i < idsAndSizes.length; i += 2) {
            byte[] payload = new byte[idsAndSizes[i + 1] - Header.SIZE];
            new Random(i).nextBytes(payload);
            out.writeBytes(new Message(idsAndSizes[i], 0, Header.OP_MSG, payload).bytes());
        }
        return out.toByteArray();
    }

    @Test
    void messagesSplitAtAnyByteArriveWhole() {
        byte[] bytes = messages(1, 16, 2, 27, STREAMED, 90, 3, 120, STREAMED, 16, 4, 29);
        for (int cut = 0; cut <= bytes.length; cut++) {
            Side side = new Side();
            side.receive(bytes, 0, cut);
            side.receive(bytes, cut, bytes.length);
            assertThat(side.passed.toByteArray()).isEqualTo(bytes);
            assertThat(side.messages).isEqualTo(6);
            assertThat(side.reader.isIdle()).isTrue();
        }
    }

    @Test
    void largeMessagesSplitAtRandomArriveWhole() {
        byte[] bytes = messages(1, 40_000, STREAMED, 70_000, 2, 20, 3, 600_000, 4, 16_384);
        Random random = new Random(3);
        for (int round = 0; round < 30; round++) {
            Side side = new Side();
            for (int at = 0, next; at < bytes.length; at = next) {
                next = Math.min(bytes.length, at + 1 + random.nextInt(1 << random.nextInt(18)));
                side.receive(bytes, at, next);
            }
            assertThat(Arrays.equals(side.passed.toByteArray(), bytes)).isTrue();
        }
    }

    @Test
    void bytesThatAreReadStraightIntoAMessageArriveWhole() {
        byte[] bytes = messages(1, 40_000, STREAMED, 70_000, 2, 20, 3, 600_000, 4, 16_384);
        Random random = new Random(4);
        int inPlace = 0;
        for (int round = 0; round < 30; round++) {
            Side side = new Side();
            for (int at = 0, length; at < bytes.length; at += length) {
                length = Math.min(bytes.length - at, random.nextInt(1 << random.nextInt(18)));
                ByteBuf room = side.reader.room();
                if (room == null) {
                    side.receive(bytes, at, at + length);
                } else if (length == 0) {
                    room.release();
                } else {
                    length = Math.min(length, room.writableBytes());
                    side.reader.receive(room.writeBytes(bytes, at, length));
                    inPlace++;
                }
            }
            assertThat(Arrays.equals(side.passed.toByteArray(), bytes)).isTrue();
        }
        assertThat(inPlace).isPositive();
    }

    @Test
    void aHoldKeepsLaterMessagesAndTheEndInOrder() {
        byte[] bytes = messages(1, 30, 2, 40);
        Side side = new Side();
        side.holdAfterEach = true;
        side.receive(bytes, 0, bytes.length);
        side.reader.endOfInput();
        assertThat(side.passed.size()).isEqualTo(30);
        assertThat(side.channel.config().isAutoRead()).isFalse();

        side.reader.resume();
        assertThat(side.passed.size()).isEqualTo(70);
        assertThat(side.ended).isFalse();
        side.reader.resume();
        assertThat(side.ended).isTrue();
    }

    @Test
    void aLengthOverTheLimitIsRefusedFromItsFourBytes() {
        Side side = new Side();
        side.reader.receive(side.channel.alloc().buffer().writeIntLE(48_000_001));
        assertThat(side.failure).hasMessageContaining("48000001");
    }

    @Test
    void largeMessagesTakeTurnsAndWaitingIsNoStall() {
        byte[] bytes = messages(1, 900_000);
        Side holder = new Side();
        Side waiter = new Side();
        holder.receive(bytes, 0, 100_000);
        waiter.receive(bytes, 0, 20_000);
        waiter.pass(STALL.multipliedBy(5));
        assertThat(budget.waiting()).isEqualTo(1);
        assertThat(waiter.failure).isNull();

        holder.pass(STALL);
        assertThat(holder.failure).hasMessageContaining("stalled");
        waiter.channel.runPendingTasks();
        waiter.receive(bytes, 20_000, bytes.length);
        assertThat(waiter.passed.size()).isEqualTo(bytes.length);
    }

    @Test
    void aLargeCompressedMessageIsExpandedByAWorkerAndKeepsItsPlace() {
        Message large = new Message(1, 0, Header.OP_MSG, new byte[600_000]);
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        sent.writeBytes(large.compressed(Compressor.ZLIB).bytes());
        sent.writeBytes(messages(2, 30));
        Side side = new Side();
        side.receive(sent.toByteArray(), 0, sent.size());
        workers.close();
        assertThat(side.passed.size()).isZero();

        side.channel.runPendingTasks();
        assertThat(side.passed.toByteArray()).hasSize(large.size() + 30).endsWith(messages(2, 30));
    }

    @Test
    void aSlowSenderIsKeptAndATrickleIsNot() {
        byte[] bytes = messages(1, 1_000_000);
        Side side = new Side();
        side.receive(bytes, 0, 20_000);
        side.receive(bytes, 20_000, 800_000);
        side.pass(STALL);
        assertThat(side.failure).isNull();

        side.receive(bytes, 800_000, 800_100);
        side.pass(STALL);
        assertThat(side.failure).hasMessageContaining("stalled");
    }

    @Test
    void aBareHeaderReservesNothingAndAnIdleConnectionIsNeverCut() {
        Side bare = new Side();
        bare.receive(messages(1, 900_000), 0, 100);
        assertThat(budget.used()).isZero();

        Side idle = new Side();
        idle.receive(messages(1, 50), 0, 20);
        idle.receive(messages(1, 50), 20, 50);
        idle.pass(Duration.ofDays(1));
        assertThat(idle.failure).isNull();
    }
}
