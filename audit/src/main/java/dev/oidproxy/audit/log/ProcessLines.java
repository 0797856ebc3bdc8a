package dev.oidproxy.audit.log;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The lines of one process, each once and in the order of their numbers, from however many files and copies. */
final class ProcessLines implements Closeable {
    /** Of two copies of a line the longer comes first, since the other may have been cut. */
    static final Comparator<RawLine> ORDER =
            Comparator.comparingLong(RawLine::n).thenComparingInt(line -> -line.length());

    /** An open stretch, and the line that it is at. */
    private static final class Head {
        final Stretch.Cursor rest;
        final int place;

        @Nullable
        RawLine line;

        Head(Stretch.Cursor rest, int place) {
            this.rest = rest;
            this.place = place;
        }

        RawLine line() {
            return Objects.requireNonNull(line);
        }
    }

    private final Queue<Stretch> waiting;
    private final Queue<Head> open =
            new PriorityQueue<>(Comparator.comparing(Head::line, ORDER).thenComparingInt(head -> head.place));
    private final BadLines bad;
    private @Nullable Head taken;
    private int opened;
    private long read;

    // The last line given.
    private long n;
    private byte[] bytes = new byte[1024];
    private int length;

    ProcessLines(ProcessLog process, BadLines bad) {
        this.waiting = new ArrayDeque<>(process.stretches().stream()
                .sorted(Comparator.comparingLong(Stretch::first))
                .toList());
        this.bad = bad;
    }

    /** Null at the end. */
    @Nullable
    RawLine next() throws IOException {
        RawLine line = lowest();
        for (; line != null && line.n() == n; line = lowest()) {
            if (!repeatsTheLast(line)) {
                bad.add(line.input(), line.lineNumber(), "it differs from another line with the number " + n);
            }
        }
        return line == null ? null : give(line);
    }

    /** A different line with the number of the last, to be tried in its place; null if there is none. */
    @Nullable
    RawLine rival() throws IOException {
        RawLine line = lowest();
        while (line != null && line.n() == n && line.length() == length && repeatsTheLast(line)) {
            line = lowest();
        }
        if (line != null && line.n() == n) {
            return give(line);
        }
        if (taken != null) {
            open.add(taken);
            taken = null;
            read--;
        }
        return null;
    }

    private RawLine give(RawLine line) {
        n = line.n();
        length = line.length();
        bytes = length > bytes.length ? new byte[length] : bytes;
        System.arraycopy(line.bytes(), line.start(), bytes, 0, length);
        return line;
    }

    /** Repeats included. */
    long read() {
        return read;
    }

    private boolean repeatsTheLast(RawLine line) {
        int shared = Math.min(length, line.length());
        return Arrays.equals(line.bytes(), line.start(), line.start() + line.length(), bytes, 0, shared);
    }

    private @Nullable RawLine lowest() throws IOException {
        if (taken != null) {
            RawLine line = advance(taken);
            if (line != null && isAlone(line)) {
                read++;
                return line;
            }
            if (line != null) {
                open.add(taken);
            }
        }
        while (!waiting.isEmpty()
                && (open.isEmpty()
                        || waiting.element().first() <= open.element().line().n())) {
            Head head = new Head(waiting.remove().open(bad), opened++);
            if (advance(head) != null) {
                open.add(head);
            }
        }
        taken = open.poll();
        if (taken == null) {
            return null;
        }
        read++;
        return taken.line();
    }

    /** Whether no other stretch has reached that line, which is the rule. */
    private boolean isAlone(RawLine line) {
        return open.isEmpty() && (waiting.isEmpty() || waiting.element().first() > line.n());
    }

    /** Closes it at its end. */
    private static @Nullable RawLine advance(Head head) throws IOException {
        head.line = null;
        try {
            head.line = head.rest.next();
        } finally {
            if (head.line == null) {
                head.rest.close();
            }
        }
        return head.line;
    }

    @Override
    public void close() throws IOException {
        if (taken != null) {
            taken.rest.close();
        }
        for (Head head : open) {
            head.rest.close();
        }
    }
}
