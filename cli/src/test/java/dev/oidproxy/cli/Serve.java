package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** {@code oidproxy serve} as a process of its own, started by the launcher. */
final class Serve implements AutoCloseable {
    final Process process;
    final List<String> log = new CopyOnWriteArrayList<>();
    private final Thread logReader;

    Serve(ProcessBuilder command) throws IOException {
        process = command.start();
        logReader = new Thread(() -> process.errorReader().lines().forEach(log::add));
        logReader.start();
    }

    static ProcessBuilder command(String upstream, Path audit, String... flags) {
        List<String> command = new ArrayList<>(List.of(
                "../oidproxy", "serve", "--upstream", upstream, "--listen", "0", "--audit-dir", audit.toString()));
        command.addAll(List.of(flags));
        return new ProcessBuilder(command);
    }

    /** The connection string that it prints. */
    String uri() throws IOException {
        String uri = process.inputReader().readLine();
        assertThat(uri).as(log::toString).isNotNull();
        return uri;
    }

    void awaitLine(String words) {
        await().atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(log).anyMatch(line -> line.contains(words)));
    }

    void hangUp() throws IOException, InterruptedException {
        run("sh", "-c", "kill -HUP " + process.pid());
    }

    /** Sets a soft limit, such as {@code fsize=0}. That needs no privilege. */
    void limit(String resource) throws IOException, InterruptedException {
        run("prlimit", "--pid", Long.toString(process.pid()), "--" + resource + ":");
    }

    private static void run(String... command) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    }

    void terminate() {
        process.toHandle().destroy();
    }

    /** Waits for it to end. The log is then whole. */
    int status() throws InterruptedException {
        logReader.join();
        return process.waitFor();
    }

    @Override
    public void close() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }
}
