package dev.oidproxy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Real libraries and tools that page by {@code _id}, as they are and behind the fence. */
@Tag("drivers")
class ReaderProgramsIT {
    private static final String MONGOEXPORT = "mongoexport";
    private static final List<String> PROGRAMS =
            List.of("pagination-find", "pagination-aggregate", "mongoose", MONGOEXPORT);
    private static final Pattern ID = Pattern.compile("[0-9a-f]{24}");

    private static Outcome unfenced;
    private static Outcome fenced;

    private record Outcome(Map<String, NavigableSet<ObjectId>> lost, MissedRows missed) {}

    /** One after the other, because mongoexport ignores an appName and so cannot be told from a twin. */
    @BeforeAll
    static void readWithoutTheFenceAndWithIt(@TempDir Path logs) throws Exception {
        try (ReplicaSet set = ReplicaSet.start(1, ServerOptions.forTests())) {
            unfenced = readWhileOthersWrite(set, logs.resolve("unfenced"), List.of());
            fenced = readWhileOthersWrite(set, logs.resolve("fenced"), PROGRAMS);
        }
    }

    private static Outcome readWhileOthersWrite(ReplicaSet set, Path log, List<String> fencedApps) throws Exception {
        try (Shop shop = new Shop(set, log, InstantSource.system(), fencedApps)) {
            shop.startHealthyWriters(Shop.ORDERS);
            List<SyncJob> jobs = new ArrayList<>();
            for (String program : PROGRAMS) {
                SyncJob job = program.equals(MONGOEXPORT) ? new ExportJob(shop) : new NodeJob(shop, program);
                jobs.add(job);
                shop.start(job);
            }
            shop.start(new DriverJob(shop, "never-fenced", DriverJob.Kind.SORTED));
            shop.commitBehindTheReaders();
            shop.finish();
            return new Outcome(
                    jobs.stream().collect(Collectors.toMap(job -> job.app, SyncJob::lost)), MissedRows.of(log));
        }
    }

    @ParameterizedTest
    @FieldSource("PROGRAMS")
    void withoutTheFenceItLosesDocumentsAndEachIsNamed(String program) {
        assertThat(unfenced.lost().get(program)).as("lost").isNotEmpty();
        unfenced.missed().by(program).assertTrueTo(unfenced.lost().get(program));
    }

    @ParameterizedTest
    @FieldSource("PROGRAMS")
    void behindTheFenceNothingIsLost(String program) {
        assertThat(fenced.lost().get(program)).as("lost").isEmpty();
        assertThat(fenced.missed().by(program).certain()).isEmpty();
    }

    private static List<ObjectId> idsIn(String text) {
        return ID.matcher(text).results().map(id -> new ObjectId(id.group())).toList();
    }

    /** One process, which reads a page whenever it is told to. */
    private static final class NodeJob extends SyncJob {
        private final Process node;

        NodeJob(Shop shop, String app) throws Exception {
            super(shop, app, Shop.ORDERS);
            Path script = Path.of(getClass().getResource("/readers/pages.js").toURI());
            node = new ProcessBuilder("node", script.toString(), app, shop.uri(app), shop.database).start();
        }

        @Override
        void readOnce() throws IOException {
            node.getOutputStream().write('\n');
            node.getOutputStream().flush();
            String page = node.inputReader(UTF_8).readLine();
            if (page == null) {
                throw new IOException(new String(node.getErrorStream().readAllBytes(), UTF_8));
            }
            resumeAfter(idsIn(page));
        }

        @Override
        public void close() {
            node.destroyForcibly();
        }
    }

    /** A new process for each run, as from cron. */
    private static final class ExportJob extends SyncJob {
        ExportJob(Shop shop) {
            super(shop, MONGOEXPORT, Shop.ORDERS);
        }

        @Override
        void readOnce() throws Exception {
            Process export = new ProcessBuilder(
                            MONGOEXPORT,
                            "--uri=" + shop.uri(app),
                            "--db=" + shop.database,
                            "--collection=" + collection,
                            "--query={\"_id\": {\"$gt\": {\"$oid\": \"" + checkpoint() + "\"}}}",
                            "--sort={\"_id\": 1}")
                    .start();
            String documents = new String(export.getInputStream().readAllBytes(), UTF_8);
            String progress = new String(export.getErrorStream().readAllBytes(), UTF_8);
            assertThat(export.waitFor()).as(progress).isZero();
            resumeAfter(idsIn(documents));
        }
    }
}
