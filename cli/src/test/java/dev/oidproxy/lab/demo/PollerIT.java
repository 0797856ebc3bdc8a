package dev.oidproxy.lab.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.cli.MissedRows;
import dev.oidproxy.cli.TestCli;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The fence loses nothing, and {@code export --missed} knows what a poller without it lost. */
class PollerIT {
    private static final Duration DURATION = Duration.ofSeconds(Long.getLong("poller.seconds", 5));
    private static final int MOST_RACES = 12;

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

    /** Among batches a loss needs a poll to fall into a moment of overlap, so the races go on until one has. */
    private void check(Workload workload, Deployment server) throws IOException {
        Set<Poller.Query> queries = EnumSet.noneOf(Poller.Query.class);
        Set<Poller.Query> losers = EnumSet.noneOf(Poller.Query.class);
        for (int races = 0; races == 0 || (races < MOST_RACES && !losers.equals(queries)); races++) {
            for (Race.Pair pair : checkedRace(workload, server).pairs()) {
                queries.add(pair.query());
                if (!pair.plain().lost().isEmpty()) {
                    losers.add(pair.query());
                }
            }
        }
        assertThat(losers).as("lost documents without the fence").isNotEmpty().isEqualTo(queries);
    }

    private Race checkedRace(Workload workload, Deployment server) throws IOException {
        try (Stage stage = new Stage(server.uri(), TestCli.PROXIES, new Demo.Options(server.uri(), logs, DURATION))) {
            Race race = Race.run(stage, workload);
            MissedRows missed = MissedRows.of(race.log());

            for (Race.Pair pair : race.pairs()) {
                NavigableSet<ObjectId> lost =
                        pair.plain().lost().stream().map(Ids::toDriver).collect(Collectors.toCollection(TreeSet::new));
                assertThat(pair.fenced().lost())
                        .as("lost by %s", pair.query().fencedApp())
                        .isEmpty();
                assertThat(missed.by(pair.query().fencedApp()).certain()).isEmpty();
                missed.by(pair.query().app).assertTrueTo(lost);
            }
            return race;
        }
    }
}
