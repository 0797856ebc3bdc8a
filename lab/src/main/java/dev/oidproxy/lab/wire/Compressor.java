package dev.oidproxy.lab.wire;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.xerial.snappy.Snappy;

/** The compressors of OP_COMPRESSED. */
public enum Compressor {
    NOOP(0),
    SNAPPY(1),
    ZLIB(2),
    ZSTD(3);

    private final int id;

    Compressor(int id) {
        this.id = id;
    }

    public int id() {
        return id;
    }

    /** The name in a handshake or a connection string. */
    public String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }

    static Compressor withId(int id) {
        return Arrays.stream(values())
                .filter(compressor -> compressor.id == id)
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("unknown compressor " + id));
    }

    public byte[] compress(byte[] plain) {
        try {
            return switch (this) {
                case NOOP -> plain;
                case SNAPPY -> Snappy.compress(plain);
                case ZLIB -> drain(new DeflaterInputStream(new ByteArrayInputStream(plain)));
                case ZSTD -> Zstd.compress(plain);
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] expand(byte[] packed, int size) {
        try {
            return switch (this) {
                case NOOP -> packed;
                case SNAPPY -> Snappy.uncompress(packed);
                case ZLIB -> drain(new InflaterInputStream(new ByteArrayInputStream(packed)));
                case ZSTD -> Zstd.decompress(packed, size);
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] drain(InputStream in) throws IOException {
        try (in) {
            return in.readAllBytes();
        }
    }
}
