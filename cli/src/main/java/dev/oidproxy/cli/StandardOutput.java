package dev.oidproxy.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Standard output whose failures pass through a {@code PrintWriter}, so that a full disk cannot cut a result unseen. */
final class StandardOutput extends OutputStream {
    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private boolean failed;

    /** The reader has all that it wants, as with {@code | head}. */
    static final class Closed extends IOException {
        private static final long serialVersionUID = 1L;
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        if (failed) {
            return;
        }
        try {
            out.write(bytes, offset, length);
        } catch (IOException e) {
            failed = true;
            throw new UncheckedIOException(
                    "Broken pipe".equals(e.getMessage())
                            ? new Closed()
                            : new IOException("cannot write to standard output: " + e.getMessage(), e));
        }
    }
}
