package dev.oidproxy.codec;

import static dev.oidproxy.codec.UnreadableException.malformed;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.oidproxy.codec.UnreadableException.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/** The compressors of OP_COMPRESSED. Buffers are direct, start at position 0, and may be moved. */
enum Compressor {
    NOOP(0) {
        @Override
        int expand(ByteBuffer in, ByteBuffer out) {
            if (in.limit() > out.limit()) {
                throw yieldsTooMuch();
            }
            return compress(in, out);
        }

        @Override
        int compress(ByteBuffer in, ByteBuffer out) {
            return out.put(in).position();
        }
    },
    SNAPPY(1) {
        @Override
        boolean loads() {
            // The library would print a stack trace.
            Path directory =
                    Path.of(System.getProperty("org.xerial.snappy.tempdir", System.getProperty("java.io.tmpdir")));
            return (Files.isWritable(directory) || System.getProperty("org.xerial.snappy.lib.path") != null)
                    && runs(() -> Snappy.maxCompressedLength(1));
        }

        @Override
        int expand(ByteBuffer in, ByteBuffer out) {
            try {
                // The native code trusts this length and not the buffer's.
                if (Integer.toUnsignedLong(Snappy.uncompressedLength(in)) > out.limit()) {
                    throw yieldsTooMuch();
                }
                return Snappy.uncompress(in, out);
            } catch (IOException e) {
                throw malformed("the snappy data is corrupt");
            }
        }

        @Override
        int compress(ByteBuffer in, ByteBuffer out) {
            try {
                return Snappy.compress(in, out);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    },
    ZLIB(2) {
        @Override
        int expand(ByteBuffer in, ByteBuffer out) {
            Inflater inflater = new Inflater();
            try {
                inflater.setInput(in);
                int length = inflater.inflate(out);
                if (inflater.inflate(new byte[1]) > 0) {
                    throw yieldsTooMuch();
                }
                if (!inflater.finished()) {
                    throw malformed("the zlib data ends early");
                }
                return length;
            } catch (DataFormatException e) {
                throw malformed("the zlib data is corrupt");
            } finally {
                inflater.end();
            }
        }

        @Override
        int compress(ByteBuffer in, ByteBuffer out) {
            Deflater deflater = new Deflater(Deflater.BEST_SPEED);
            try {
                deflater.setInput(in);
                deflater.finish();
                return deflater.deflate(out);
            } finally {
                deflater.end();
            }
        }
    },
    ZSTD(3) {
        @Override
        boolean loads() {
            return runs(() -> Zstd.compressBound(1));
        }

        @Override
        int expand(ByteBuffer in, ByteBuffer out) {
            try {
                return Zstd.decompress(out, in);
            } catch (ZstdException e) {
                throw e.getErrorCode() == Zstd.errDstSizeTooSmall()
                        ? yieldsTooMuch()
                        : malformed("the zstd data is corrupt");
            }
        }

        @Override
        int compress(ByteBuffer in, ByteBuffer out) {
            return Zstd.compress(out, in, 1);
        }
    };

    /** Those whose native code cannot be loaded. It is unpacked into the temporary directory. */
    static final List<Compressor> UNAVAILABLE =
            Stream.of(values()).filter(each -> !each.loads()).toList();

    final byte id;

    Compressor(int id) {
        this.id = (byte) id;
    }

    static Compressor withId(byte id) {
        for (Compressor compressor : values()) {
            if (compressor.id == id && !UNAVAILABLE.contains(compressor)) {
                return compressor;
            }
        }
        throw new UnreadableException(Problem.UNKNOWN_COMPRESSOR, "no compressor has the id " + (id & 0xff));
    }

    boolean loads() {
        return true;
    }

    private static boolean runs(Runnable nativeCall) {
        try {
            nativeCall.run();
            return true;
        } catch (LinkageError | SnappyError e) {
            return false;
        }
    }

    /** Returns the length written. */
    abstract int expand(ByteBuffer in, ByteBuffer out);

    /** Returns the length written; {@code out} has room for {@link Compression#bound}. */
    abstract int compress(ByteBuffer in, ByteBuffer out);

    private static UnreadableException yieldsTooMuch() {
        return new UnreadableException(Problem.OVERSIZED, "a compressed message yields more than it claims");
    }
}
