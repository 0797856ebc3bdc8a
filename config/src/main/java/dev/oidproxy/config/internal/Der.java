package dev.oidproxy.config.internal;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.Oid;

/** One ASN.1 value, as keys are written. Whatever is malformed or missing throws {@link IllegalArgumentException}. */
record Der(int tag, ByteBuffer content) {
    static final int INTEGER = 0x02;
    static final int OCTETS = 0x04;
    static final int SEQUENCE = 0x30;

    private static final int LONG_LENGTH = 0x80;

    static Der parse(byte[] bytes) {
        return new Der(SEQUENCE, ByteBuffer.wrap(bytes)).get(0);
    }

    static Der sequence(Der... parts) {
        ByteBuffer content = ByteBuffer.allocate(
                List.of(parts).stream().mapToInt(part -> part.encoded().length).sum());
        List.of(parts).forEach(part -> content.put(part.encoded()));
        return new Der(SEQUENCE, content.flip());
    }

    List<Der> parts() {
        List<Der> parts = new ArrayList<>();
        ByteBuffer rest = content.slice();
        while (rest.remaining() >= 2) {
            int partTag = rest.get() & 0xFF;
            int length = rest.get() & 0xFF;
            if (length >= LONG_LENGTH) {
                length = new BigInteger(1, new Der(INTEGER, take(rest, length - LONG_LENGTH)).bytes()).intValue();
            }
            parts.add(new Der(partTag, take(rest, length)));
        }
        return parts;
    }

    private static ByteBuffer take(ByteBuffer from, int length) {
        ByteBuffer taken = from.slice().limit(length);
        from.position(from.position() + length);
        return taken;
    }

    Der get(int index) {
        return parts().stream().skip(index).findFirst().orElseThrow(IllegalArgumentException::new);
    }

    byte[] bytes() {
        byte[] bytes = new byte[content.remaining()];
        content.slice().get(bytes);
        return bytes;
    }

    int number() {
        return new BigInteger(bytes()).intValue();
    }

    /** An object identifier, with dots. */
    String oid() {
        try {
            return new Oid(encoded()).toString();
        } catch (GSSException e) {
            throw new IllegalArgumentException(e);
        }
    }

    byte[] encoded() {
        int length = content.remaining();
        int lengthBytes = length < LONG_LENGTH ? 0 : (Integer.SIZE - Integer.numberOfLeadingZeros(length) + 7) / 8;
        ByteBuffer out = ByteBuffer.allocate(2 + lengthBytes + length).put((byte) tag);
        out.put((byte) (lengthBytes == 0 ? length : LONG_LENGTH + lengthBytes));
        for (int i = lengthBytes - 1; i >= 0; i--) {
            out.put((byte) (length >> (8 * i)));
        }
        return out.put(content.slice()).array();
    }
}
