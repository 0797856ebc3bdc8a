package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.ShardedCluster;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("clusters")
class CompareClustersIT {
    private final ServerOptions secured = ServerOptions.defaults().withAuth().withTls(Certificates.shared());

    @Test
    void aReplicaSetShowsNoDifferenceInEitherMode() {
        try (ReplicaSet set = ReplicaSet.startSteady(List.of("{}", "{priority: 0}", "{priority: 0}"), secured)) {
            assertThat(table(set, "assign"))
                    .containsPattern("transaction: commit +expected +client, server +client, proxy")
                    .containsPattern("retry: on another connection +expected +server +proxy")
                    .containsPattern("hello: each spelling and opcode +expected .* member addresses");
            assertThat(table(set, "observe")).containsPattern("transaction: commit +same");
        }
    }

    @Test
    void aShardedClusterShowsNoDifferenceInEitherMode() {
        try (ShardedCluster cluster = ShardedCluster.start(secured)) {
            assertThat(table(cluster, "assign")).containsPattern("hashed _id +expected .* a retry keeps its ids");
            assertThat(table(cluster, "observe")).containsPattern("hashed _id +same +server +server");
        }
    }

    @Test
    void warnsAboutHaproxyInFrontOfAReplicaSet() throws IOException {
        try (ReplicaSet set = ReplicaSet.start(1, ServerOptions.defaults());
                Workspace workspace = Workspace.create()) {
            int port = ServerProcess.freePort();
            Path config = Files.writeString(workspace.directory().resolve("haproxy.cfg"), """
                    listen mongodb
                      mode tcp
                      bind 127.0.0.1:%d
                      server primary %s
                    """.formatted(
                            port, set.primary().address()));
            workspace.start(
                    List.of("haproxy", "-db", "-f", config.toString()),
                    workspace.directory().resolve("log"));
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThatNoException()
                            .isThrownBy(() ->
                                    RawConnection.open(ServerProcess.HOST, port).close()));
            String haproxy = "mongodb://127.0.0.1:" + port;

            assertThat(warnings(set, haproxy))
                    .contains("go round the proxy", set.primary().address());
            assertThat(warnings(set, haproxy + "/?directConnection=true")).doesNotContain("warning");
        }
    }

    private static String warnings(Deployment direct, String proxy) {
        Invocation run = Invocation.of(
                "compare", "--direct", direct.uri(), "--proxy", proxy, "--only", "insertOne", "--no-speed");
        assertThat(run.status()).as(run.out() + run.err()).isEqualTo(Exit.OK);
        return run.err();
    }

    private static String table(Deployment deployment, String mode) {
        Invocation run = Invocation.of("compare", "--direct", deployment.uri(), "--mode", mode, "--no-speed");
        assertThat(run.status()).as(run.out() + run.err()).isEqualTo(Exit.OK);
        assertThat(run.out()).doesNotContain("Warning", "refused to set it up");
        return run.out();
    }
}
