package dev.oidproxy.audit.log;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** The lines that could not be used: for each file, how many, and the first. */
final class BadLines {
    private final Map<LogInput, InFile> byFile = new LinkedHashMap<>();

    record InFile(LogInput input, long count, long firstLine, String reason) {
        InFile plus(InFile other) {
            InFile earlier = firstLine <= other.firstLine ? this : other;
            return new InFile(input, count + other.count, earlier.firstLine, earlier.reason);
        }

        String detail() {
            String more = count > 1 ? " (the first of " + count + " bad lines)" : "";
            return input.name() + ", line " + firstLine + ": " + reason + more;
        }
    }

    void add(LogInput input, long line, String reason) {
        add(new InFile(input, 1, line, reason));
    }

    void add(InFile some) {
        byFile.merge(some.input(), some, InFile::plus);
    }

    Collection<InFile> files() {
        return byFile.values();
    }
}
