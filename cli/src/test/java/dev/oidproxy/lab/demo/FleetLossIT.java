package dev.oidproxy.lab.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.cli.MissedRows;
import dev.oidproxy.cli.TestCli;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("clusters")
class FleetLossIT {
    @TempDir
    Path logs;

    /** With a login, which the proxies need for their store. */
    @Test
    void threeFencedProxiesLoseDocumentsUnlessTheyAreAFleet() throws IOException {
        FleetLoss loss;
        try (ReplicaSet set = ReplicaSet.start(1, ServerOptions.forTests().withAuth());
                Stage stage = new Stage(
                        set.uri(), TestCli.PROXIES, new Demo.Options(set.uri(), logs, Duration.ofSeconds(1)))) {
            loss = FleetLoss.measure(stage);
        }
        StringWriter text = new StringWriter();
        loss.print(new Screen(new PrintWriter(text)));

        assertThat(loss.pairs()).extracting(FleetLoss.Pair::straggler).containsExactly(Straggler.values());
        for (FleetLoss.Pair pair : loss.pairs()) {
            Trio alone = pair.alone();
            assertThat(alone.read().lost()).as("alone, %s", pair.straggler()).isNotEmpty();
            assertThat(pair.fleet().read().lost())
                    .as("fleet, %s", pair.straggler())
                    .isEmpty();
            MissedRows.of(alone.logs().toArray(Path[]::new))
                    .assertTrueTo(alone.read().lost().stream()
                            .map(Ids::toDriver)
                            .collect(Collectors.toCollection(TreeSet::new)));
            assertThat(text.toString())
                    .containsPattern("(?s)%1$s +[\\d,]+ +%2$d .*--fleet.*%1$s +[\\d,]+ +0 "
                            .formatted(
                                    pair.straggler().description,
                                    alone.read().lost().size()));
        }
    }
}
