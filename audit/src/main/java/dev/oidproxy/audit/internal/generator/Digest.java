package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.audit.internal.generator.Sketch.Role;
import dev.oidproxy.audit.internal.generator.Sketch.Sample;
import dev.oidproxy.audit.internal.generator.Sketch.Sign;
import dev.oidproxy.objectid.Oid;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.zip.CRC32;

/**
 * One member's sketches as bytes: a version, the sketches, and a CRC-32 of both. Numbers are unsigned and big-endian.
 *
 * <pre>
 * sketch: generator 5, lappedAt 4, low 3, width 3, found 1, number of samples 1, samples
 * sample: seconds 4, counter 3, role 1
 * </pre>
 */
@SuppressWarnings("EnumOrdinal")
public final class Digest {
    public static final int MAX_BYTES = 4096;

    private static final byte VERSION = 1;
    private static final int SKETCH_BYTES = 17;
    private static final int SAMPLE_BYTES = 8;
    private static final int CHECK_BYTES = 4;
    private static final List<Sign> SIGNS = List.of(Sign.values());
    private static final List<Role> ROLES = List.of(Role.values());

    private final ByteBuffer out = ByteBuffer.allocate(MAX_BYTES).put(VERSION);

    /** Returns false, and adds nothing, if there is no room for it. */
    public boolean add(Sketch sketch) {
        if (out.remaining() < SKETCH_BYTES + SAMPLE_BYTES * sketch.samples().size() + CHECK_BYTES) {
            return false;
        }
        put(sketch.generator(), 5);
        put(sketch.lappedAt(), 4);
        put(sketch.low(), 3);
        put(sketch.width(), 3);
        put(sketch.found().ordinal(), 1);
        put(sketch.samples().size(), 1);
        for (Sample sample : sketch.samples()) {
            put(sample.id().seconds(), 4);
            put(sample.id().counter(), 3);
            put(sample.role().ordinal(), 1);
        }
        return true;
    }

    /** No bytes at all if there is no sketch. */
    public byte[] bytes() {
        int length = out.position();
        if (length == 1) {
            return new byte[0];
        }
        return ByteBuffer.wrap(Arrays.copyOf(out.array(), length + CHECK_BYTES))
                .putInt(length, check(out.array(), length))
                .array();
    }

    /** The sketches of the wanted generators. There are none in bytes that are damaged or of another version. */
    public static List<Sketch> read(byte[] bytes, LongPredicate wanted) {
        int length = bytes.length - CHECK_BYTES;
        if (length < 1
                || bytes.length > MAX_BYTES
                || bytes[0] != VERSION
                || ByteBuffer.wrap(bytes).getInt(length) != check(bytes, length)) {
            return List.of();
        }
        ByteBuffer in = ByteBuffer.wrap(bytes, 1, length - 1);
        List<Sketch> sketches = new ArrayList<>();
        while (in.remaining() >= SKETCH_BYTES) {
            long generator = take(in, 5);
            long lappedAt = take(in, 4);
            int low = (int) take(in, 3);
            int width = (int) take(in, 3);
            int found = (int) take(in, 1);
            int count = (int) take(in, 1);
            if (found >= SIGNS.size() || in.remaining() < count * SAMPLE_BYTES) {
                return List.of();
            }
            if (!wanted.test(generator)) {
                in.position(in.position() + count * SAMPLE_BYTES);
                continue;
            }
            List<Sample> samples = new ArrayList<>(count);
            for (int i = 0; i < count; i++) {
                Oid id = Oid.of(take(in, 4), generator, (int) take(in, 3));
                int role = (int) take(in, 1);
                if (role >= ROLES.size()) {
                    return List.of();
                }
                samples.add(new Sample(id, ROLES.get(role)));
            }
            sketches.add(new Sketch(generator, lappedAt, low, width, SIGNS.get(found), samples));
        }
        return in.hasRemaining() ? List.of() : sketches;
    }

    private void put(long value, int bytes) {
        for (int shift = 8 * (bytes - 1); shift >= 0; shift -= 8) {
            out.put((byte) (value >>> shift));
        }
    }

    private static long take(ByteBuffer in, int bytes) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value = value << 8 | Byte.toUnsignedLong(in.get());
        }
        return value;
    }

    private static int check(byte[] bytes, int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
