package dev.oidproxy.objectid;

import java.time.Instant;
import java.util.HexFormat;

/**
 * An ObjectId, ordered as MongoDB orders it: by its unsigned bytes.
 *
 * <pre>
 * bytes 0-3   seconds since 1970, unsigned
 * bytes 4-8   generator  \ together, the tail
 * bytes 9-11  counter    /
 * </pre>
 */
public record Oid(long seconds, long tail) implements Comparable<Oid> {
    public static final long MAX_SECONDS = 0xffff_ffffL;
    public static final long MAX_GENERATOR = 0xff_ffff_ffffL;
    public static final int MAX_COUNTER = 0xff_ffff;

    /** How many values the counter takes before it repeats. */
    public static final int LAP = MAX_COUNTER + 1;

    private static final int COUNTER_BITS = 24;
    private static final HexFormat HEX = HexFormat.of();

    public Oid {
        if (seconds < 0 || seconds > MAX_SECONDS) {
            throw new IllegalArgumentException(
                    "an ObjectId holds seconds from 0 to " + MAX_SECONDS + ", not " + seconds);
        }
    }

    /** Takes the counter modulo 2^24. */
    public static Oid of(long seconds, long generator, int counter) {
        return new Oid(seconds, generator << COUNTER_BITS | (counter & MAX_COUNTER));
    }

    /** The lowest id of a second: the bound for a query by time. */
    public static Oid firstOf(long seconds) {
        return new Oid(seconds, 0);
    }

    /** Reads 24 hex digits of either case. */
    public static Oid parse(CharSequence hex) {
        if (!isHex(hex)) {
            throw new IllegalArgumentException("an ObjectId is 24 hex digits");
        }
        return new Oid(HexFormat.fromHexDigitsToLong(hex, 0, 8), HexFormat.fromHexDigitsToLong(hex, 8, 24));
    }

    public static boolean isHex(CharSequence text) {
        if (text.length() != 24) {
            return false;
        }
        for (int i = 0; i < 24; i++) {
            if (!HexFormat.isHexDigit(text.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    /** A generator as it is written everywhere: 10 hex digits. */
    public static String generatorHex(long generator) {
        return HEX.toHexDigits(generator, 10);
    }

    public long generator() {
        return tail >>> COUNTER_BITS;
    }

    public int counter() {
        return (int) tail & MAX_COUNTER;
    }

    public Instant time() {
        return Instant.ofEpochSecond(seconds);
    }

    /** The id that the same generator makes so many steps later within the same second. The counter wraps. */
    public Oid plus(int steps) {
        return steps == 0 ? this : of(seconds, generator(), counter() + steps);
    }

    public boolean isBelow(Oid other) {
        return compareTo(other) < 0;
    }

    @Override
    public int compareTo(Oid other) {
        return seconds != other.seconds ? Long.compare(seconds, other.seconds) : Long.compareUnsigned(tail, other.tail);
    }

    @Override
    public String toString() {
        return HEX.toHexDigits((int) seconds) + HEX.toHexDigits(tail);
    }
}
