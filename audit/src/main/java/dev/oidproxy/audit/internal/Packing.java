package dev.oidproxy.audit.internal;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.oidproxy.audit.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** How a stream is packed. Its first bytes tell, since standard input has no name and a name may be wrong. */
public enum Packing {
    GZIP("1f8b"),
    /** The second is a skippable frame, with which pzstd begins. */
    ZSTD("28b52ffd|5.2a4d18"),
    XZ("fd377a58"),
    BZIP2("425a683."),
    LZ4("04224d18"),
    ZIP("504b0304"),
    /** As Windows PowerShell redirects text. */
    UTF_16("fffe|feff"),
    NONE("");

    private static final int MAGIC_BYTES = 4;
    private static final int BUFFER = 16 * 1024;

    private final String magic;

    Packing(String magic) {
        this.magic = magic;
    }

    /** The contents. It closes {@code raw} if it fails. */
    public static InputStream unpack(InputStream raw) throws IOException {
        try {
            PushbackInputStream in = new PushbackInputStream(raw, MAGIC_BYTES);
            byte[] first = in.readNBytes(MAGIC_BYTES);
            in.unread(first);
            Packing packing = of(HexFormat.of().formatHex(first));
            return switch (packing) {
                case NONE -> in;
                case GZIP -> new WholeGzip(new Watched(in));
                case ZSTD -> new ZstdInputStreamNoFinalizer(in);
                case UTF_16 ->
                    ReaderInputStream.builder()
                            .setReader(new InputStreamReader(in, StandardCharsets.UTF_16))
                            .setCharset(StandardCharsets.UTF_8)
                            .get();
                default -> throw new Unknown(packing);
            };
        } catch (IOException e) {
            raw.close();
            throw e;
        }
    }

    private static Packing of(String firstBytes) {
        for (Packing packing : values()) {
            if (firstBytes.matches("(" + packing.magic + ").*")) {
                return packing;
            }
        }
        return NONE;
    }

    public static final class Unknown extends IOException {
        private static final long serialVersionUID = 1L;

        Unknown(Packing packing) {
            super("it is packed with " + Text.label(packing) + ", and only gzip and zstd are read; unpack it");
        }
    }

    /** The JDK's stream ends in silence at a pause in a pipe, and at anything that follows the gzip data. */
    private static final class WholeGzip extends GZIPInputStream {
        private final Watched source;

        WholeGzip(Watched source) throws IOException {
            super(source, BUFFER);
            this.source = source;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int read = super.read(into, offset, length);
            if (read < 0 && !source.ended) {
                throw new ZipException("something else follows the gzip data");
            }
            return read;
        }
    }

    private static final class Watched extends ProxyInputStream {
        boolean ended;

        Watched(InputStream in) {
            super(in);
        }

        /** Makes gzip look for a further member. */
        @Override
        public int available() {
            return 1;
        }

        @Override
        protected void afterRead(int read) {
            ended |= read < 0;
        }
    }
}
