package dev.oidproxy.lab.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkspaceTest {
    private static final List<String> SLEEP = List.of("sleep", "600");

    @Test
    void closingEndsItsProcessesAndRemovesItsDirectory() {
        Workspace workspace = Workspace.create();
        Process process = workspace.start(SLEEP, workspace.directory().resolve("log"));

        workspace.close();

        assertThat(process.isAlive()).isFalse();
        assertThat(workspace.directory()).doesNotExist();
    }

    @Test
    void soDoesASignalThatEndsTheJvm() throws IOException {
        try (Workspace outer = Workspace.create()) {
            Path output = outer.directory().resolve("output");
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            Process jvm = outer.start(
                    List.of(java, "-cp", System.getProperty("java.class.path"), NeverCloses.class.getName()), output);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Files.readString(output).contains("oidproxy-lab-"));
            ProcessHandle child = jvm.children().findAny().orElseThrow();

            jvm.destroy();
            jvm.onExit().join();

            List<String> lines = Files.readAllLines(output);
            assertThat(child.isAlive()).isFalse();
            assertThat(Path.of(lines.get(lines.size() - 1))).isAbsolute().doesNotExist();
        }
    }

    static final class NeverCloses {
        public static void main(String[] args) throws InterruptedException {
            Workspace workspace = Workspace.create();
            Process process = workspace.start(SLEEP, workspace.directory().resolve("log"));
            System.out.println(workspace.directory());
            process.waitFor();
        }
    }
}
