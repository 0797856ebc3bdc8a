package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.objectid.Oid;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The ids seen lately, exactly, at one bit each when they are consecutive. A slot holds 64 counter values of one
 * generator and second. The second is not part of the hash, so one probe also finds the same counters under other
 * seconds. When the newer of two tables is full, the older is dropped.
 */
public final class SeenIds {
    /**
     * What a run of ids has in common with earlier ones.
     *
     * @param repeats how many were seen before
     * @param clashes how many of the rest have the generator and counter of an id of another second
     * @param clash one of those earlier ids, from the latest such second
     */
    public record Overlap(
            int repeats, int clashes, @Nullable Oid clash) {
        static final Overlap NONE = new Overlap(0, 0, null);
    }

    private static final int BLOCK_BITS = 6;
    private static final int BLOCK = 1 << BLOCK_BITS;

    // A slot is three longs. No bits set means that it is free.
    private static final int KEY = 0;
    private static final int SECONDS = 1;
    private static final int BITS = 2;
    private static final int SLOT = 3;

    /** Hand-made ids can share one tail without end. Past this many seconds, the second is hashed too. */
    private static final int CROWDED = 2 * BLOCK;

    private final int capacity;
    private long[] newer = new long[64 * SLOT];
    private long[] older = new long[SLOT];
    private int used;
    private boolean forgot;

    private long sameSecond;
    private long otherSeconds;
    private @Nullable Oid clash;

    /** The capacity is a power of two. */
    public SeenIds(int capacity) {
        this.capacity = capacity;
    }

    public Overlap add(Oid first, int count) {
        int repeats = 0;
        int clashes = 0;
        Oid example = null;
        for (int done = 0; done < count; ) {
            long tail = first.tail() + done;
            int from = (int) (tail & (BLOCK - 1));
            int length = Math.min(count - done, BLOCK - from);
            long bits = -1L >>> (BLOCK - length) << from;
            makeRoom();
            int slot = search(tail >>> BLOCK_BITS, first.seconds(), bits);
            repeats += Long.bitCount(sameSecond);
            if ((otherSeconds & ~sameSecond) != 0) {
                clashes += Long.bitCount(otherSeconds & ~sameSecond);
                example = clash;
            }
            store(slot, tail >>> BLOCK_BITS, first.seconds(), bits);
            done += length;
        }
        return repeats == 0 && clashes == 0 ? Overlap.NONE : new Overlap(repeats, clashes, example);
    }

    public boolean contains(Oid id) {
        search(id.tail() >>> BLOCK_BITS, id.seconds(), 1L << (id.tail() & (BLOCK - 1)));
        return sameSecond != 0;
    }

    /** An id with this one's generator and counter and another second, unless this very id was seen. */
    public @Nullable Oid clash(Oid id) {
        return contains(id) ? null : clash;
    }

    public boolean isEmpty() {
        return used == 0;
    }

    public boolean hasForgotten() {
        return forgot;
    }

    /** Fills the fields above, and returns the slot of the newer table in which these ids belong. */
    private int search(long key, long seconds, long bits) {
        sameSecond = 0;
        otherSeconds = 0;
        clash = null;
        probe(older, key, key, seconds, bits);
        return probe(newer, key, key, seconds, bits);
    }

    private int probe(long[] table, long hashed, long key, long seconds, long bits) {
        int slots = table.length / SLOT;
        int own = -1;
        int crowd = 0;
        int at = ((int) ((hashed * 0x9e3779b97f4a7c15L) >>> 40) & (slots - 1)) * SLOT;
        for (; table[at + BITS] != 0; at = at + SLOT == table.length ? 0 : at + SLOT) {
            if (table[at + KEY] != key) {
                continue;
            }
            long common = table[at + BITS] & bits;
            if (table[at + SECONDS] == seconds) {
                own = at;
                sameSecond |= common;
            } else if (common != 0) {
                otherSeconds |= common;
                if (clash == null || clash.seconds() < table[at + SECONDS]) {
                    clash = new Oid(table[at + SECONDS], key << BLOCK_BITS | Long.numberOfTrailingZeros(common));
                }
            }
            if (++crowd == CROWDED && hashed == key && own < 0) {
                return probe(table, ~key + seconds * 0xc2b2ae3d27d4eb4fL, key, seconds, bits);
            }
        }
        return own >= 0 ? own : at;
    }

    private void store(int slot, long key, long seconds, long bits) {
        if (newer[slot + BITS] == 0) {
            used++;
        }
        newer[slot + KEY] = key;
        newer[slot + SECONDS] = seconds;
        newer[slot + BITS] |= bits;
    }

    private void makeRoom() {
        if (used * 2 < newer.length / SLOT) {
            return;
        }
        long[] full = newer;
        if (used >= capacity) {
            boolean reusable = older.length == full.length;
            forgot |= reusable;
            newer = reusable ? older : new long[full.length];
            Arrays.fill(newer, 0);
            older = full;
            used = 0;
            return;
        }
        newer = new long[full.length * 2];
        used = 0;
        for (int at = 0; at < full.length; at += SLOT) {
            if (full[at + BITS] != 0) {
                long key = full[at + KEY];
                store(probe(newer, key, key, full[at + SECONDS], 0), key, full[at + SECONDS], full[at + BITS]);
            }
        }
    }
}
