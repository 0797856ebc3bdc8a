package dev.oidproxy.proxy.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BuffersTest {
    private final Buffers buffers = new Buffers(1);

    @Test
    void aBufferComesBackEmptyAndNoLargerThanAsked() {
        buffers.directBuffer(1000, 1000).writeZero(1000).setLong(0, 77).release();

        ByteBuf again = buffers.directBuffer(8, 8);
        assertThat(again.getLong(0)).as("the same memory").isEqualTo(77);
        assertThat(again.readableBytes()).isZero();
        assertThat(again.writableBytes()).isEqualTo(8);
        assertThatThrownBy(() -> again.nioBuffer(0, 9)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> again.writeZero(9)).isInstanceOf(IndexOutOfBoundsException.class);
        again.release();
    }

    @Test
    void memoryIsNotGivenOutAgainWhileASliceOfItLives() {
        ByteBuf first = buffers.directBuffer(8, 8).writeLong(1);
        ByteBuf slice = first.retainedSlice();
        first.release();
        buffers.directBuffer(8, 8).writeLong(2).release();
        assertThat(slice.readLong()).isEqualTo(1);
        slice.release();
    }

    @ParameterizedTest
    @CsvSource({"1, 6", "4, 6", "8, 3", "256, 0"})
    void onlyAFewAreItsOwn(int loops, int own) {
        Buffers share = new Buffers(loops);
        List<ByteBuf> held = IntStream.range(0, 20)
                .mapToObj(i -> share.directBuffer(Buffers.LARGE, Buffers.LARGE).writeInt(i))
                .toList();
        assertThat(held).filteredOn(buffer -> buffer.alloc() == share).hasSize(own);
        assertThat(held.stream().map(ByteBuf::readInt)).doesNotHaveDuplicates();
        held.forEach(ByteBuf::release);
    }
}
