package dev.oidproxy.audit.log;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.PrivateKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Stands between encoded lines and their file, and completes the bare seals of {@link LineEncoder#seal}. The chain thus
 * covers what was written and nothing that was taken back, and the thread that writes does all hashing and signing.
 */
final class Sealer {
    private static final byte[] TYPE = "\"type\":\"seal\"".getBytes(StandardCharsets.US_ASCII);

    /** A bare seal ends with its type and a time of fixed width. No text can look so, since its quotes are escaped. */
    private static final int TYPE_TO_END = TYPE.length + ",\"time\":\"2026-10-12T01:14:53.001000Z\"}".length();

    private final @Nullable PrivateKey key;
    private final String keyField;

    /** Lines that are written and not yet in the chain. Hashing many at once costs far less than each alone. */
    private final ByteBuffer unhashed = ByteBuffer.allocate(16 * 1024);

    private Chain chain = new Chain();

    Sealer(@Nullable PrivateKey key) {
        this.key = key;
        keyField = key == null ? "" : field("key", Signatures.name(Signatures.publicKeyOf(key)));
    }

    /** Writes whole lines, and leaves their array as it is. If that fails, it is as if they had never been given. */
    void append(LogFile file, byte[] lines, int length) throws IOException {
        int end = endOfSeal(lines, 0, length);
        catchUp();
        Chain next = chain.copy();
        if (file.size() == 0) {
            next.nextFile();
        }
        ByteArrayOutputStream sealed = new ByteArrayOutputStream(length + 512);
        int done = 0;
        while (end >= 0) {
            int start = end;
            while (start > done && lines[start - 1] != '\n') {
                start--;
            }
            next.add(lines, done, start - done);
            sealed.write(lines, done, start - done);
            String open = new String(lines, start, end - start - 1, StandardCharsets.ISO_8859_1);
            sealed.writeBytes((complete(open, next) + "\n").getBytes(StandardCharsets.ISO_8859_1));
            done = end + 1;
            end = endOfSeal(lines, done, length);
        }
        next.add(lines, done, length - done);
        sealed.write(lines, done, length - done);
        file.append(sealed.toByteArray(), sealed.size());
        chain = next;
    }

    /** As {@link #append}, for lines that hold no seal and do not begin a file. */
    void appendWithoutSeals(LogFile file, byte[] lines, int length) throws IOException {
        file.append(lines, length);
        if (length > unhashed.remaining()) {
            catchUp();
            chain.add(lines, 0, length);
        } else {
            unhashed.put(lines, 0, length);
        }
    }

    private void catchUp() {
        chain.add(unhashed.array(), 0, unhashed.position());
        unhashed.clear();
    }

    /** The place of the line feed after the next bare seal, or -1. */
    private static int endOfSeal(byte[] lines, int from, int length) {
        for (int at = from + TYPE_TO_END; at < length; at++) {
            if (lines[at] == '\n'
                    && Arrays.equals(lines, at - TYPE_TO_END, at - TYPE_TO_END + TYPE.length, TYPE, 0, TYPE.length)) {
                return at;
            }
        }
        return -1;
    }

    /** @param open a bare seal without its closing brace */
    private String complete(String open, Chain next) {
        String head = open + field("previous", next.previous()) + keyField;
        String hash = next.finish(head);
        String line =
                head + field("chain", hash) + field("signature", key == null ? null : Signatures.sign(key, hash)) + "}";
        next.sealed(line);
        return line;
    }

    private static String field(String name, @Nullable String value) {
        return value == null ? "" : ",\"" + name + "\":\"" + value + "\"";
    }
}
