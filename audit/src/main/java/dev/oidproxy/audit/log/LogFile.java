package dev.oidproxy.audit.log;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** One file being written. It uses no {@code FileChannel}, which an interrupt on any writing thread would close. */
class LogFile implements Closeable {
    private final RandomAccessFile file;
    private long size;

    /** Lets a test stand a failing disk in. */
    @FunctionalInterface
    interface Opener {
        LogFile open(Path path) throws IOException;
    }

    LogFile(Path path) throws IOException {
        file = new RandomAccessFile(path.toFile(), "rw");
    }

    final long size() {
        return size;
    }

    /** Writes all of the bytes or none: a full disk takes as many as fit, which would leave half a line. */
    final void append(byte[] bytes, int length) throws IOException {
        try {
            write(bytes, length);
            size += length;
        } catch (IOException e) {
            try {
                truncate(size);
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    final void truncate(long length) throws IOException {
        file.setLength(length);
        size = length;
    }

    void write(byte[] bytes, int length) throws IOException {
        file.write(bytes, 0, length);
    }

    void sync() throws IOException {
        file.getFD().sync();
    }

    @Override
    public final void close() throws IOException {
        file.close();
    }
}
