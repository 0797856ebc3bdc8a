package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/**
 * The logs of two members. The writers' has no lease from second 100 to 130, and at second 120 takes a document that
 * the poller on the other has gone past. It is long enough for a window to leave most of its lines out.
 */
class FleetReportTest {
    private static final String NS = "shop.orders";
    private static final Client SHOP = new Client(1, "10.0.0.1:4000", "shop", "nodejs", "7.0.0");
    private static final Client BILLING = new Client(2, "10.0.0.2:4000", "billing", "nodejs", "7.0.0");
    private static final Client POLLER = new Client(3, "10.0.0.3:4000", "sync", "nodejs", "7.0.0");
    private static final Oid LOST = Oid.of(SampleLog.START + 115, 0xb0_0000_00b0L, 1);

    @TempDir
    static Path directory;

    private static long seq;

    @BeforeAll
    static void writeLogs() throws IOException {
        try (AuditLog east = open("east");
                AuditLog west = open("west")) {
            for (int tenth = 0; tenth < 3000; tenth++) {
                double time = tenth / 10.0;
                Oid id = Oid.of(SampleLog.START + tenth / 10, 0xa0_0000_00a0L, tenth);
                east.append(insert(time, SHOP, id));
                if (tenth == 1200) {
                    east.append(insert(time + 0.01, BILLING, LOST));
                    east.append(new Event.Late(at(time + 0.02), NS, LOST, 1, id, "west", "billing"));
                }
                if (tenth == 1010 || tenth == 1150 || tenth == 1300) {
                    east.append(new Event.Uncovered(at(time), at(100)));
                }
                if (tenth % 10 == 5) {
                    Event.Poll.Previous read = new Event.Poll.Previous(at(time + 0.02), at(time + 0.03), 1);
                    west.append(new Event.Poll(timing(time + 0.04), POLLER, NS, id, false, false, read));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', 0, 300, true, true",
        "--app=shop, 0, 300, true, false",
        "--app=billing, 0, 300, true, true",
        "--ns=other.*, 0, 300, true, false",
        "--ns=shop.*, 119, 121, true, true",
        "'', 103, 104, true, false",
        "'', 50, 101, true, false",
        "'', 129, 250, true, false",
        "'', 0, 99, false, false",
        "'', 131, 300, false, false"
    })
    void theVerdictHasWhatBearsOnTheSelection(String filter, int from, int to, boolean gap, boolean behind) {
        List<String> words = new ArrayList<>(List.of("report", directory.toString(), "--format", "json"));
        words.addAll(List.of(
                "--from",
                Micros.instant(at(from)).toString(),
                "--to",
                Micros.instant(at(to)).toString()));
        if (!filter.isEmpty()) {
            words.add(filter);
        }

        String verdict = Invocation.of(words.toArray(String[]::new))
                .json()
                .get("headlines")
                .toString();

        assertThat(verdict.contains("fence did not cover proxy east"))
                .as(verdict)
                .isEqualTo(gap);
        assertThat(verdict.contains("1 document that billing wrote to shop.orders came behind the fence of west"))
                .as(verdict)
                .isEqualTo(behind);
    }

    @Test
    void theirCommandsRunAsPrintedAndNameTheLoss() throws IOException {
        JsonNode report = Invocation.of(
                        "report",
                        directory.resolve("east").toString(),
                        directory.resolve("west").toString(),
                        "--format",
                        "json")
                .json();
        List<String> lines = report.get("findings")
                .valueStream()
                .filter(finding -> finding.get("kind").asString().contains("fence"))
                .map(finding -> finding.at("/commands/0/line").asString())
                .toList();

        assertThat(lines).hasSize(2);
        for (String line : lines) {
            Invocation result = Invocation.throughShell(line);
            assertThat(result.status()).as(line + result.err()).isEqualTo(Exit.OK);
            assertThat(result.out().lines().filter(row -> row.contains(NS)))
                    .singleElement()
                    .asString()
                    .contains(LOST.toString());
        }
    }

    private static AuditLog open(String name) throws IOException {
        Event.Start start = new Event.Start(at(0), name, "1", "assign", "standard", name.hashCode());
        AuditLog.Options options = new AuditLog.Options(directory.resolve(name), 1 << 24, null, null);
        return AuditLog.open(options, start, () -> Micros.instant(at(300)));
    }

    private static Event insert(double time, Client client, Oid id) {
        List<Run> runs = List.of(Run.of(id, 1, Origin.CLIENT, Outcome.STORED));
        return new Event.Write(
                timing(time), client, "insert", NS, null, null, true, 0, 0, null, 1, 1, runs, new Layout(false, null));
    }

    private static Timing timing(double time) {
        seq++;
        return new Timing(seq, seq + 1, at(time), at(time + 0.001));
    }

    private static long at(double seconds) {
        return SampleLog.START * Micros.SECOND + Math.round(seconds * Micros.SECOND);
    }
}
