package dev.oidproxy.audit.log;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes stretches of the lines that cannot be read where they are, because they are mixed, out of order or in a pipe.
 * It sorts a roomful at a time, and all but the last go to a temporary file.
 */
final class LineSorter implements Closeable {
    static final int ROOM = 16 << 20;

    /** What a line takes in memory beyond its bytes. */
    private static final int OVERHEAD = 80;

    private final int room;
    private final Map<ProcessLog, List<RawLine>> held = new LinkedHashMap<>();
    private final List<LogInput> inputs = new ArrayList<>();
    private final Map<LogInput, Integer> places = new LinkedHashMap<>();
    private long used;
    private @Nullable FileChannel spill;

    LineSorter(int room) {
        this.room = room;
    }

    /** @throws UncheckedIOException if the temporary file fails, which is no fault of the log */
    void add(ProcessLog process, RawLine line) {
        held.computeIfAbsent(process, unused -> new ArrayList<>()).add(line.copy());
        used += line.length() + OVERHEAD;
        if (used > room) {
            try {
                release(true);
            } catch (IOException e) {
                throw new UncheckedIOException(new IOException(
                        "piped or mixed lines need a temporary file in " + System.getProperty("java.io.tmpdir") + ": "
                                + FileSurvey.reason(e) + "; name another place with"
                                + " OIDPROXY_JAVA_OPTS=-Djava.io.tmpdir=DIR",
                        e));
            }
        }
    }

    /** Gives the processes the last of their stretches. */
    void finish() throws IOException {
        release(false);
    }

    private void release(boolean toDisk) throws IOException {
        for (Map.Entry<ProcessLog, List<RawLine>> process : held.entrySet()) {
            List<RawLine> lines = process.getValue();
            lines.sort(ProcessLines.ORDER);
            byte[] stored = store(lines);
            Supplier<InputStream> source = toDisk ? spill(stored) : () -> new ByteArrayInputStream(stored);
            process.getKey().add(new Sorted(lines.get(0).n(), lines.size(), source, inputs));
        }
        held.clear();
        used = 0;
    }

    private byte[] store(List<RawLine> lines) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (RawLine line : lines) {
            out.writeInt(places.computeIfAbsent(line.input(), input -> {
                inputs.add(input);
                return inputs.size() - 1;
            }));
            out.writeLong(line.lineNumber());
            out.writeLong(line.n());
            out.writeLong(line.badBefore());
            out.writeInt(line.length());
            out.write(line.bytes(), line.start(), line.length());
        }
        return bytes.toByteArray();
    }

    private Supplier<InputStream> spill(byte[] stored) throws IOException {
        if (spill == null) {
            // On Unix this removes the name at once, so not even kill -9 leaves the file behind.
            spill = FileChannel.open(
                    Files.createTempFile("oidproxy-", ".lines"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        FileChannel file = spill;
        long position = file.position();
        for (ByteBuffer bytes = ByteBuffer.wrap(stored); bytes.hasRemaining(); ) {
            file.write(bytes);
        }
        return () -> new BufferedInputStream(new From(file, position));
    }

    @Override
    public void close() throws IOException {
        if (spill != null) {
            spill.close();
        }
    }

    private record Sorted(long first, long lines, Supplier<InputStream> source, List<LogInput> inputs)
            implements Stretch {
        @Override
        public Cursor open(BadLines bad) {
            DataInputStream in = new DataInputStream(source.get());
            return new Cursor() {
                private long left = lines;

                @Override
                public @Nullable RawLine next() throws IOException {
                    if (left-- <= 0) {
                        return null;
                    }
                    LogInput input = inputs.get(in.readInt());
                    long lineNumber = in.readLong();
                    long n = in.readLong();
                    long badBefore = in.readLong();
                    byte[] bytes = new byte[in.readInt()];
                    in.readFully(bytes);
                    return new RawLine(input, lineNumber, n, badBefore, bytes, 0, bytes.length);
                }

                @Override
                public void close() {}
            };
        }
    }

    /** Reads from a position of its own, so that any number can share the file. */
    private static final class From extends InputStream {
        private final FileChannel file;
        private long position;

        From(FileChannel file, long position) {
            this.file = file;
            this.position = position;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int read = file.read(ByteBuffer.wrap(into, offset, length), position);
            position += Math.max(read, 0);
            return read;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }
    }
}
