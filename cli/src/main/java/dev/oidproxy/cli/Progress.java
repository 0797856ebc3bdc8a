package dev.oidproxy.cli;

import java.io.PrintWriter;
import java.util.function.DoubleConsumer;

/** A line on standard error that shows how much of a log has been read. Only a terminal gets it. */
final class Progress implements DoubleConsumer, AutoCloseable {
    private static final int BAR = 30;
    private static final String BLANK = "\r" + " ".repeat(BAR + "Reading [] 100%".length()) + "\r";

    private final PrintWriter err;
    private final boolean terminal;
    private int shown = -1;

    /** Java cannot ask whether standard error alone is a terminal, so the launcher says. */
    Progress(PrintWriter err) {
        this(err, Boolean.getBoolean("oidproxy.terminal"));
    }

    Progress(PrintWriter err, boolean terminal) {
        this.err = err;
        this.terminal = terminal;
    }

    /** What a line must begin with if a bar may be in its place. */
    static String clearing() {
        return Boolean.getBoolean("oidproxy.terminal") ? BLANK : "";
    }

    @Override
    public void accept(double fraction) {
        int percent = (int) (Math.min(1, fraction) * 100);
        if (terminal && percent != shown) {
            shown = percent;
            int done = percent * BAR / 100;
            err.print("\rReading [" + "#".repeat(done) + " ".repeat(BAR - done) + "] " + percent + "%");
            err.flush();
        }
    }

    @Override
    public void close() {
        if (shown >= 0) {
            err.print(BLANK);
            err.flush();
        }
    }
}
