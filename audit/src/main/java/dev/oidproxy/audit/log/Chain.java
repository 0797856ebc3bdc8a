package dev.oidproxy.audit.log;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The hashes of one process's lines, as docs/log-format.md defines them. The writer and the checker share them. */
final class Chain {
    private final MessageDigest stretch;
    private @Nullable String lastSeal;
    private @Nullable String previous;

    Chain() {
        this(sha256(), null, null);
    }

    private Chain(MessageDigest stretch, @Nullable String lastSeal, @Nullable String previous) {
        this.stretch = stretch;
        this.lastSeal = lastSeal;
        this.previous = previous;
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM must have SHA-256", e);
        }
    }

    Chain copy() {
        try {
            return new Chain((MessageDigest) stretch.clone(), lastSeal, previous);
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException("the JDK's SHA-256 can be cloned", e);
        }
    }

    /** Takes lines with their line feeds. */
    void add(byte[] bytes, int start, int length) {
        stretch.update(bytes, start, length);
    }

    /** Takes one line that comes without its line feed. */
    void addLine(byte[] bytes, int start, int length) {
        if (start + length < bytes.length && bytes[start + length] == '\n') {
            stretch.update(bytes, start, length + 1);
        } else {
            stretch.update(bytes, start, length);
            stretch.update((byte) '\n');
        }
    }

    /**
     * Lines that a failed file left unsealed go into {@link #previous}, not into the next stretch, so that the next
     * file can be checked without them.
     */
    void nextFile() {
        previous = lastSeal == null ? null : finish(lastSeal);
        stretch.reset();
    }

    /** What the next seal says of all that came before its stretch; null before the first seal. */
    @Nullable
    String previous() {
        return previous;
    }

    /** Ends the stretch with a last line, and gives its hash. */
    String finish(String line) {
        return HexFormat.of().formatHex(stretch.digest((line + "\n").getBytes(StandardCharsets.ISO_8859_1)));
    }

    /** Takes the whole line of the seal whose stretch was just finished. */
    void sealed(String line) {
        lastSeal = line;
        previous = finish(line);
    }
}
