package dev.oidproxy.bench.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.bench.faults.Violation.Kind;
import dev.oidproxy.lab.wire.Compressor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Every fault once. The log of that campaign then shows that the checker notices forgery. */
@Tag("faults")
class CampaignIT {
    private static Result result;

    @TempDir
    Path forged;

    @BeforeAll
    static void runCampaign(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws IOException {
        result = Campaign.run(Campaign.Plan.campaign(1, Fault.values().length), directory, System.out);
        result.print(System.out);
    }

    @Test
    void keepsEveryPromise() {
        assertThat(result.violations()).isEmpty();
    }

    @Test
    void meetsEveryCaseThatItIsMeantFor() {
        LogAccount log = result.checker().log;
        assertThat(result.faults()).containsOnlyKeys(Fault.values());
        assertThat(result.compressors()).containsOnly(Compressor.SNAPPY, Compressor.ZLIB, Compressor.ZSTD);
        assertThat(log.byOrigin).containsKeys(Origin.CLIENT, Origin.PROXY, Origin.SERVER);
        assertThat(log.byOutcome).containsKeys(Outcome.STORED, Outcome.FAILED, Outcome.ABORTED);
        assertThat(log.gaps).as("the full disk and the removed file").hasSizeGreaterThanOrEqualTo(2);
        assertThat(log.damage).as("the kill").extracting(Damage::kind).containsOnlyOnce(Damage.Kind.UNCLEAN_STOP);
    }

    @Test
    void noticesARemovedRecord() throws IOException {
        assertThat(checkWithOneRecord(record -> ""))
                .containsOnly(Kind.DAMAGED_LOG, Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void noticesAFalseOutcome() throws IOException {
        assertThat(checkWithOneRecord(record -> record.replace("\"stored\"", "\"failed\"")))
                .containsOnly(Kind.DAMAGED_LOG, Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void noticesAFalseId() throws IOException {
        assertThat(checkWithOneRecord(record -> record.replaceFirst("\"first\":\".", "\"first\":\"0")))
                .containsOnly(
                        Kind.DAMAGED_LOG,
                        Kind.LOGGED_AS_STORED_BUT_NOT_IN_DATABASE,
                        Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    /** Forges the first stored insert of one writer, which came before any fault. */
    private List<Kind> checkWithOneRecord(UnaryOperator<String> forge) throws IOException {
        Evidence real = result.evidence();
        List<Path> files;
        try (Stream<Path> all = Files.list(real.log())) {
            files = all.filter(file -> file.toString().endsWith(".jsonl"))
                    .sorted()
                    .toList();
        }
        String record = Files.readAllLines(files.get(0)).stream()
                .filter(line -> line.contains("faults.driver_ids") && line.contains("\"stored\""))
                .findFirst()
                .orElseThrow();
        for (Path file : files) {
            Files.writeString(
                    forged.resolve(file.getFileName()), Files.readString(file).replace(record, forge.apply(record)));
        }
        Evidence evidence = new Evidence(
                real.operations(), real.documents(), forged, real.kills(), real.fullDisks(), real.removals());
        return new Checker(evidence).violations.stream().map(Violation::kind).toList();
    }
}
