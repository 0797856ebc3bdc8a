package dev.oidproxy.audit.log;

import java.util.Arrays;

/** A line as the proxy wrote it, and where it was found. Its bytes hold only until the next line is read. */
final class RawLine {
    private final LogInput input;
    private final long lineNumber;
    private final long n;
    private final long badBefore;
    private final byte[] bytes;
    private final int start;
    private final int length;
    private long leftOutBefore;

    RawLine(LogInput input, long lineNumber, long n, long badBefore, byte[] bytes, int start, int length) {
        this.input = input;
        this.lineNumber = lineNumber;
        this.n = n;
        this.badBefore = badBefore;
        this.bytes = bytes;
        this.start = start;
        this.length = length;
    }

    /** The present line. */
    static RawLine of(LogInput input, Lines lines, long n, long badBefore) {
        return new RawLine(input, lines.number(), n, badBefore, lines.bytes(), lines.start(), lines.length());
    }

    /** One that holds for good. */
    RawLine copy() {
        byte[] own = Arrays.copyOfRange(bytes, start, start + length);
        return new RawLine(input, lineNumber, n, badBefore, own, 0, length).after(leftOutBefore);
    }

    RawLine after(long linesLeftOut) {
        leftOutBefore = linesLeftOut;
        return this;
    }

    /** How many sound lines right above it a {@link Skim} has left out. Their numbers lead up to its own. */
    long leftOutBefore() {
        return leftOutBefore;
    }

    LogInput input() {
        return input;
    }

    /** The name by which a message calls its file. */
    String file() {
        return input.name();
    }

    /** Its place in the file, from 1. */
    long lineNumber() {
        return lineNumber;
    }

    /** Its place among the lines of its process. */
    long n() {
        return n;
    }

    /** How many lines right above it in the file belong to no process. They may be the ones that its process lacks. */
    long badBefore() {
        return badBefore;
    }

    byte[] bytes() {
        return bytes;
    }

    int start() {
        return start;
    }

    /** Without the line end. */
    int length() {
        return length;
    }
}
