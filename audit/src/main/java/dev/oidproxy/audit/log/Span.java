package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Lines of one process that follow each other: where they stand, and what among them bears on their seal. */
final class Span {
    private static final LogInput NOWHERE = new LogInput(Path.of(""), false);

    long lines;
    long time;
    boolean hasStart;
    boolean hasGap;

    /** Whether numbers are missing just before it. */
    boolean afterHole;

    private LogInput firstFile = NOWHERE;
    private LogInput lastFile = NOWHERE;
    private long firstLine;
    private long lastLine;
    private boolean hasRequest;
    private long firstReply;
    private boolean hasEnd;
    private boolean overdue;

    void add(LogInput file, long line) {
        if (lines++ == 0) {
            firstFile = file;
            firstLine = line;
        }
        lastFile = file;
        lastLine = line;
    }

    /** Takes the lines that were left out above this one. */
    void addLeftOut(RawLine next) {
        add(next.input(), next.lineNumber() - next.leftOutBefore());
        lines += next.leftOutBefore() - 1;
        lastLine = next.lineNumber() - 1;
    }

    void note(@Nullable Event event) {
        if (event instanceof Event.Request request) {
            long replied = request.timing().replied();
            firstReply = hasRequest ? firstReply : replied;
            hasRequest = true;
            overdue |= hasStart || Math.abs(replied - firstReply) > LineEncoder.MAX_STRETCH;
        } else {
            hasStart |= event instanceof Event.Start;
            hasGap |= event instanceof Event.Gap;
            hasEnd |= event instanceof Event.End;
        }
    }

    /** Takes in the lines of a later stretch. */
    void extend(Span later) {
        if (later.lines > 0) {
            add(later.firstFile, later.firstLine);
            lines += later.lines - 1;
            lastFile = later.lastFile;
            lastLine = later.lastLine;
            time = time == 0 ? later.time : time;
        }
    }

    boolean hasEnd() {
        return hasEnd;
    }

    /** Whether a proxy that seals would never have written these lines without a seal. */
    boolean lacksSeal() {
        return overdue || hasEnd;
    }

    String place() {
        if (!firstFile.equals(lastFile)) {
            return firstFile.name() + ", line " + firstLine + ", to " + lastFile.name() + ", line " + lastLine;
        }
        return firstFile.name()
                + (firstLine == lastLine ? ", line " + firstLine : ", lines " + firstLine + " to " + lastLine);
    }
}
