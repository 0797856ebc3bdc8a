package dev.oidproxy.cli;

import java.io.PrintWriter;
import java.io.Writer;

/** The launcher runs this once for each build, and the JVM archives the classes that it loads for quicker starts. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] args) {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        String id = "6acc348d25e7f1e741141771";
        Main.run(nowhere, nowhere, "--help");
        Main.run(nowhere, nowhere, "inspect", id, id);
        Main.run(nowhere, nowhere, "inspect", "--format", "json", id);
        Main.run(nowhere, nowhere, "range", "--from", "2026-01-01T00:00Z");
    }
}
