package dev.oidproxy.lab.demo;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A JVM of its own that runs {@link WriterMain}, and so has its own generator and counter. */
final class WriterProcess {
    private final Role role;
    private final Process process;
    private final BufferedReader answers;

    /** @param ids how it makes its ids, in the words of {@link WriterMain} */
    record Role(String app, List<String> ids) {
        static Role driver(String app) {
            return new Role(app, List.of("driver"));
        }

        static Role slow(String app, int secondsBehind) {
            return new Role(app, List.of("slow", Integer.toString(secondsBehind)));
        }

        static Role legacy(String app, String host, long pid) {
            return new Role(app, List.of("legacy", host, Long.toString(pid)));
        }
    }

    static final List<Role> THREE = List.of(Role.driver("writer-a"), Role.driver("writer-b"), Role.driver("writer-c"));

    WriterProcess(Role role, String uri, String database, String collection) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                WriterMain.class.getName(),
                database,
                collection));
        command.addAll(role.ids());
        this.role = role;
        this.process = new ProcessBuilder(command).redirectErrorStream(true).start();
        this.answers = process.inputReader(StandardCharsets.UTF_8);
        // Not an argument, since other users can see those and it may hold a password.
        tell(uri);
    }

    /** Each inserts one document and hands over to the next. */
    static void takeTurns(List<WriterProcess> writers, int rounds) throws IOException {
        for (int round = 0; round < rounds; round++) {
            for (WriterProcess writer : writers) {
                together(List.of(writer), 1, 0);
            }
        }
    }

    /** All insert at the same time, each so many single documents. */
    static void together(List<WriterProcess> writers, int count, int pauseMillis) throws IOException {
        for (WriterProcess writer : writers) {
            writer.tell(count + " " + pauseMillis + " " + Long.MAX_VALUE);
        }
        for (WriterProcess writer : writers) {
            writer.await();
        }
    }

    /** Inserts single documents until that time, in milliseconds since 1970. */
    void insertUntil(long end, int pauseMillis) throws IOException {
        tell(Integer.MAX_VALUE + " " + pauseMillis + " " + end);
        await();
    }

    String app() {
        return role.app();
    }

    long pid() {
        return process.pid();
    }

    void await() throws IOException {
        String lastWords = "it said nothing";
        for (String line = answers.readLine(); line != null; line = answers.readLine()) {
            if (line.equals(WriterMain.READY)) {
                return;
            }
            lastWords = line;
        }
        throw new IOException("the process " + role.app() + " stopped: " + lastWords);
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    private void tell(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }
}
