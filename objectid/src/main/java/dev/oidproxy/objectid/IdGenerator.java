package dev.oidproxy.objectid;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.InstantSource;

/**
 * Makes ids for any number of threads and never repeats one. Unlike a driver's generator it does not follow a clock
 * that steps back, and it borrows the next second when one second's counter values are spent.
 */
public final class IdGenerator {
    private final boolean monotonic;
    private final long generator;
    private final InstantSource clock;

    private long second;
    private int usedInSecond;
    private int counter;

    /** The generator bytes are random, or for the legacy scheme come from {@link #legacyGenerator}. */
    public IdGenerator(IdScheme scheme, long generator, int counterStart, InstantSource clock) {
        this.monotonic = scheme == IdScheme.MONOTONIC;
        this.generator = generator & Oid.MAX_GENERATOR;
        this.counter = counterStart & Oid.MAX_COUNTER;
        this.clock = clock;
    }

    /** The generator bytes of the older layout. */
    public static long legacyGenerator(String hostname, long pid) {
        try {
            byte[] md5 = MessageDigest.getInstance("MD5").digest(hostname.getBytes(StandardCharsets.UTF_8));
            long hostHash = ByteBuffer.wrap(md5).getLong() >>> 40;
            return hostHash << 16 | (pid & 0xffff);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("the legacy id scheme needs MD5, which this JVM lacks", e);
        }
    }

    public long generator() {
        return generator;
    }

    public Oid next() {
        return reserve(1).first();
    }

    public synchronized IdBlock reserve(int count) {
        if (count < 1 || count > Oid.LAP) {
            throw new IllegalArgumentException("a block holds 1 to " + Oid.LAP + " ids, not " + count);
        }
        long now = Math.floorDiv(clock.millis(), 1000);
        if (monotonic) {
            // Past 2106 the seconds would restart at zero, so the last second is held instead.
            now = Math.min(now, Oid.MAX_SECONDS);
        }
        if (now > second) {
            moveTo(now);
        } else if (!monotonic && usedInSecond + count > Oid.LAP) {
            moveTo(second + 1);
        }
        if (monotonic && second + (counter + count - 1) / Oid.LAP > Oid.MAX_SECONDS) {
            throw new IllegalStateException("no ObjectId is left above the last one of the year 2106");
        }
        IdBlock block = new IdBlock(Oid.of(second & Oid.MAX_SECONDS, generator, counter), count, monotonic);
        usedInSecond += count;
        if (monotonic && counter + count > Oid.MAX_COUNTER) {
            moveTo(second + 1);
        }
        counter = (counter + count) & Oid.MAX_COUNTER;
        return block;
    }

    private void moveTo(long newSecond) {
        second = newSecond;
        usedInSecond = 0;
    }
}
