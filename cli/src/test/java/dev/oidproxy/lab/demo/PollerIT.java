package dev.oidproxy.lab.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.cli.TestCli;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The fence loses nothing, and {@code export --missed} knows what a poller without it lost. */
class PollerIT {
    private static final Duration DURATION = Duration.ofSeconds(Long.getLong("poller.seconds", 5));
    /** In the others a loss needs a poll to fall into a moment of overlap, which a short run may not have. */
    private static final Set<Workload> SURE_TO_LOSE =
            Set.of(Workload.MIXED, Workload.TWO_DRIVERS, Workload.TRANSACTIONS);

    @TempDir
    Path logs;

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "TRANSACTIONS")
    void onAStandalone(Workload workload) throws IOException {
        check(workload, TestServers.shared());
    }

    @Test
    @Tag("clusters")
    void transactionsOnAReplicaSet() throws IOException {
        try (ReplicaSet set = ReplicaSet.start(1, ServerOptions.forTests())) {
            check(Workload.TRANSACTIONS, set);
        }
    }

    private void check(Workload workload, Deployment server) throws IOException {
        try (Stage stage = new Stage(server.uri(), TestCli.PROXIES, new Demo.Options(server.uri(), logs, DURATION))) {
            Race race = Race.run(stage, workload);
            NavigableSet<Oid> lost = new TreeSet<>(race.plain().lost());
            List<Document> missed = TestCli.output(
                            "export", "--missed", race.log().toString())
                    .lines()
                    .map(Document::parse)
                    .toList();

            assertThat(race.fenced().lost()).as("lost behind the fence").isEmpty();
            if (SURE_TO_LOSE.contains(workload)) {
                assertThat(lost).as("lost without the fence").isNotEmpty();
            }
            Set<Oid> unlisted = new HashSet<>(lost);
            for (Document row : missed) {
                boolean plain = row.getString("reader").equals(Race.PLAIN_APP);
                Set<Oid> named = plain ? within(row, lost) : Set.of();
                named.forEach(unlisted::remove);
                if (row.getString("missed").equals("certain")) {
                    assertThat(named.size())
                            .as("really lost of %s", row)
                            .isGreaterThanOrEqualTo(row.getInteger("count"));
                }
            }
            assertThat(unlisted.stream().sorted().limit(10))
                    .as("the first of %d lost but not listed", unlisted.size())
                    .isEmpty();
        }
    }

    private static Set<Oid> within(Document row, NavigableSet<Oid> ids) {
        String id = row.getString("id");
        Oid from = Oid.parse(id == null ? row.getString("from") : id);
        Oid to = Oid.parse(id == null ? row.getString("to") : id);
        return ids.subSet(from, true, to, true);
    }
}
