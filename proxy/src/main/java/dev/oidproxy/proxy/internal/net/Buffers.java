package dev.oidproxy.proxy.internal.net;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledDirectByteBuf;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The few buffers that one event loop uses again and again: 2.2 MB, or less so that all loops have at most 9 MB.
 * The last one given back is the next one taken, so it is likely to be in the processor's cache, and it needs no
 * clearing. Only buffers that cannot grow come from here, and only while one is free; Netty's allocator serves the rest.
 */
final class Buffers extends AbstractByteBufAllocator {
    static final int SMALL = 2 << 10;
    static final int MEDIUM = 64 << 10;
    static final int LARGE = 256 << 10;

    private final Shelf small;
    private final Shelf medium;
    private final Shelf large;

    Buffers(int loops) {
        super(true);
        int shares = Math.max(loops, 4);
        small = new Shelf(SMALL, 256 / shares);
        medium = new Shelf(MEDIUM, 32 / shares);
        large = new Shelf(LARGE, 24 / shares);
    }

    @Override
    protected ByteBuf newDirectBuffer(int size, int maxSize) {
        Reused buffer = size != maxSize || size > LARGE ? null : shelfFor(size).take();
        return buffer == null
                ? ByteBufAllocator.DEFAULT.directBuffer(size, maxSize)
                : toLeakAwareBuffer(buffer.renew(size));
    }

    private Shelf shelfFor(int size) {
        if (size <= SMALL) {
            return small;
        }
        return size <= MEDIUM ? medium : large;
    }

    @Override
    protected ByteBuf newHeapBuffer(int size, int maxSize) {
        return ByteBufAllocator.DEFAULT.heapBuffer(size, maxSize);
    }

    @Override
    public boolean isDirectBufferPooled() {
        return true;
    }

    /** Buffers of one size. It has a lock because {@link Workers} take and release them too. */
    private final class Shelf {
        private final int size;
        private int unmade;
        private @Nullable Reused top;

        Shelf(int size, int most) {
            this.size = size;
            this.unmade = most;
        }

        synchronized @Nullable Reused take() {
            Reused taken = top;
            if (taken != null) {
                top = taken.below;
                taken.below = null;
            } else if (unmade > 0) {
                taken = new Reused(Buffers.this, this);
                unmade--;
            }
            return taken;
        }

        synchronized void put(Reused buffer) {
            buffer.below = top;
            top = buffer;
        }
    }

    /** Shows only as much of its memory as was asked for. The garbage collector frees that memory with the loop. */
    private static final class Reused extends UnpooledDirectByteBuf {
        private final Shelf shelf;
        private @Nullable Reused below;
        private int hidden;

        Reused(Buffers owner, Shelf shelf) {
            super(owner, ByteBuffer.allocateDirect(shelf.size), shelf.size);
            this.shelf = shelf;
        }

        ByteBuf renew(int size) {
            hidden = super.capacity() - size;
            maxCapacity(size);
            resetRefCnt();
            return clear().markReaderIndex().markWriterIndex();
        }

        @Override
        public int capacity() {
            return super.capacity() - hidden;
        }

        @Override
        public ByteBuf capacity(int size) {
            checkNewCapacity(size);
            trimIndicesToCapacity(size);
            hidden = super.capacity() - size;
            return this;
        }

        @Override
        protected void deallocate() {
            shelf.put(this);
        }
    }
}
