package dev.oidproxy.audit.log;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One file being written. It appends, so that if someone empties the file, its size shows it and no hole is left. */
class LogFile implements Closeable {
    private final Path path;
    private final @Nullable Object identity;
    private final FileOutputStream file;
    private long size;

    /** Lets a test stand a failing disk in. */
    @FunctionalInterface
    interface Opener {
        LogFile open(Path path) throws IOException;
    }

    /** @param path an empty file, or a new one */
    LogFile(Path path) throws IOException {
        this.path = path;
        file = new FileOutputStream(path.toFile(), true);
        try {
            identity = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    final Path path() {
        return path;
    }

    final long size() {
        return size;
    }

    /** Whether its name still leads to this file, with all that was written. */
    final boolean isInPlace() {
        try {
            BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
            return Objects.equals(found.fileKey(), identity) && found.size() == size;
        } catch (IOException unreachable) {
            return false;
        }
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
        file.getChannel().truncate(length);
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
