package dev.oidproxy.audit.log;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;

/** The lines of one file that a reading does without, by their places from 1, and where it can go on after them. */
final class LeftOut {
    static final int BLOCK_LINES = 256;

    final BitSet lines = new BitSet();

    // The first record of each block, and its offset.
    private int[] marked = {};
    private long[] offsets = {};

    /** Takes the records in order. */
    void locate(int line, long offset) {
        int block = line / BLOCK_LINES;
        if (block >= marked.length) {
            marked = Arrays.copyOf(marked, 2 * block + 1);
            offsets = Arrays.copyOf(offsets, marked.length);
        }
        if (marked[block] == 0) {
            marked[block] = line;
            offsets[block] = offset;
        }
    }

    /** Moves to just before the next line that is read. Returns how many it has passed; 0 if the text ends first. */
    int pass(Lines text) throws IOException {
        if (text.number() >= lines.length()) {
            return 0;
        }
        int next = (int) text.number() + 1;
        int wanted = lines.nextClearBit(next);
        int block = Math.min(wanted / BLOCK_LINES, marked.length - 1);
        if (marked[block] > next && marked[block] <= wanted) {
            text.skipTo(offsets[block], marked[block]);
        }
        while (text.number() + 1 < wanted) {
            if (!text.next()) {
                return 0;
            }
        }
        return wanted - next;
    }
}
