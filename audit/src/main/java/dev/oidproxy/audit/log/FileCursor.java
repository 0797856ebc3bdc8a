package dev.oidproxy.audit.log;

import dev.oidproxy.audit.log.LineDecoder.BadLine;
import dev.oidproxy.audit.log.LineDecoder.Line;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The readable lines of one log file, gzipped or not, and a count of the others. */
final class FileCursor implements Closeable {
    private static final int MAX_LINE = 1 << 20;

    final Path path;

    private final LineDecoder decoder;
    private final FileChannel channel;
    private InputStream in;
    private @Nullable Lines lines;
    private boolean anyGood;
    private long badLines;
    private String firstFault = "";

    FileCursor(Path path, LineDecoder decoder) throws IOException {
        this.path = path;
        this.decoder = decoder;
        channel = FileChannel.open(path);
        in = Channels.newInputStream(channel);
    }

    static boolean isGzipped(Path path) {
        return path.toString().endsWith(".gz");
    }

    /** Null at the end, or after so many bad lines in all. A torn last line is not bad: a writer may be at it. */
    @Nullable
    Line next(long mostBadLines) throws IOException {
        try {
            if (lines == null) {
                in = isGzipped(path) ? new GZIPInputStream(in, 16 * 1024) : in;
                lines = new Lines(in, MAX_LINE);
            }
            while (badLines < mostBadLines && lines.next()) {
                Line line = lines.isBlank() ? null : decode(lines);
                if (line != null) {
                    anyGood = true;
                    return line;
                }
            }
        } catch (ZipException | EOFException e) {
            reject("the gzip data is damaged or cut short");
        }
        return null;
    }

    private @Nullable Line decode(Lines at) throws IOException {
        try {
            return decoder.decode(at);
        } catch (BadLine e) {
            if (e.newerFormat && !anyGood) {
                throw new IOException(path + ": " + e.getMessage() + "; use a newer version", e);
            }
            if (!at.isTorn()) {
                reject(String.valueOf(e.getMessage()));
            }
            return null;
        }
    }

    /** Counts the present line as bad. */
    void reject(String reason) {
        if (badLines++ == 0) {
            firstFault = path + (lines == null ? "" : ", line " + lines.number()) + ": " + reason;
        }
    }

    long badLines() {
        return badLines;
    }

    String firstFault() {
        return firstFault;
    }

    long position() throws IOException {
        return channel.position();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
