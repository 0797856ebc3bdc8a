package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.SealedLogs.KEY;
import static dev.oidproxy.audit.log.SealedLogs.PUBLIC;
import static dev.oidproxy.audit.log.SealedLogs.check;
import static dev.oidproxy.audit.log.SealedLogs.insert;
import static dev.oidproxy.audit.log.SealedLogs.rechain;
import static dev.oidproxy.audit.log.SealedLogs.renumber;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.log.Damage.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SealsTest {
    private static final Path SAMPLE =
            Path.of("src/test/resources/format-1-sealed/audit-20261012T011453Z-a1b2c3d4-000001.jsonl");

    @TempDir
    Path directory;

    /** Seals are lines 2, 7, 11, 15 and, after the end, 20. */
    private Path twelveInserts() throws IOException {
        return SealedLogs.write(directory, "a", Logs.LARGE, 12, KEY).get(0);
    }

    private static void fail(List<String> lines, int line) {
        lines.set(line - 1, lines.get(line - 1).replace("stored", "failed"));
    }

    private void assertAltered(String text, PublicKey... keys) throws IOException {
        assertThat(check(directory, keys).altered()).singleElement().asString().contains(text);
    }

    @Test
    void theSealedSampleStaysSound() throws IOException {
        assertThat(check(SAMPLE, PUBLIC))
                .isEqualTo(new SealedLogs(new Sealing(19, 19, 19, 0, 0, 0, 0, true), List.of()));
        assertThat(Logs.read(SAMPLE).events()).containsSequence(Events.everyKind());
        assertThat(SAMPLE.resolveSibling("public.pem"))
                .content()
                .contains(Base64.getEncoder().encodeToString(PUBLIC.getEncoded()));
    }

    @Test
    void theWriterStillSealsAsInTheSample() throws IOException {
        try (AuditLog log = SealedLogs.open(directory, "a1b2c3d4", Logs.LARGE, KEY)) {
            Events.everyKind().forEach(log::append);
        }
        assertThat(directory.resolve(SAMPLE.getFileName())).hasSameTextualContentAs(SAMPLE);
    }

    @Test
    void theChainIsTheDocumentedOneAcrossFiles() throws IOException {
        List<String> written = SealedLogs.lines(SealedLogs.write(directory, "a", 3000, 30, KEY));
        List<String> computed = new ArrayList<>(written);
        computed.replaceAll(line -> line.replaceAll("\"(chain|previous)\":\"\\w+", "\"$1\":\"0"));
        rechain(computed);
        assertThat(computed).isEqualTo(written);
    }

    @Test
    void trafficIsSealedASecondLaterAndSilenceIsNot() throws IOException {
        AtomicLong now = new AtomicLong(Events.T0);
        AuditLog.Options options = new AuditLog.Options(directory, Logs.LARGE, null, null);
        try (AuditLog log = AuditLog.open(options, Events.start("a"), () -> Micros.instant(now.get()))) {
            log.append(Events.insert(1));
            log.flush();
            assertThat(check(directory)).isEqualTo(new SealedLogs(new Sealing(4, 2, 0, 0, 2, 0, 0, false), List.of()));

            now.addAndGet(Micros.SECOND);
            await().until(() -> check(directory).sealing().sealed() == 5);
            now.addAndGet(60 * Micros.SECOND);
        }
        assertThat(check(directory).sealing()).isEqualTo(new Sealing(7, 7, 0, 0, 0, 0, 0, false));
    }

    @Test
    void eachEditedStretchIsNamedAndTheRestStaysSealed() throws IOException {
        Path file = twelveInserts();
        Logs.edit(file, lines -> List.of(5, 13).forEach(line -> fail(lines, line)));

        SealedLogs found = check(directory, PUBLIC);

        assertThat(found.altered())
                .extracting(detail -> detail.substring(0, detail.indexOf(": ")))
                .containsExactly(file + ", lines 3 to 7", file + ", lines 12 to 15");
        assertThat(found.sealing()).isEqualTo(new Sealing(20, 11, 11, 9, 0, 0, 0, true));
    }

    @Test
    void placesAreBounded() throws IOException {
        Logs.edit(SealedLogs.write(directory, "a", Logs.LARGE, 600, null).get(0), lines -> {
            for (int line = 5; line < lines.size(); line += 8) {
                fail(lines, line);
            }
        });
        assertThat(check(directory).altered())
                .hasSize(Alterations.MAX_PLACES)
                .last()
                .asString()
                .contains("more places");
    }

    @Test
    void aStretchRemovedWithItsSealIsFound() throws IOException {
        Logs.edit(twelveInserts(), lines -> lines.subList(7, 11).clear());
        assertAltered("lines 8 to 11: the seal here does not follow");
    }

    @Test
    void onlyTheKeyShowsAnEditWithANewChain() throws IOException {
        Logs.edit(SealedLogs.write(directory, "a", Logs.LARGE, 300, KEY).get(0), lines -> {
            fail(lines, 13);
            rechain(lines);
        });
        assertThat(check(directory).damage()).isEmpty();
        assertAltered("lines 12 to 404: the signatures are false", PUBLIC);
    }

    @Test
    void aNewChainWithoutSignaturesFailsWithTheKey() throws IOException {
        Path file = twelveInserts();
        Logs.edit(file, lines -> {
            lines.replaceAll(line -> line.replaceFirst(",\"signature\":\"[^\"]+\"", ""));
            rechain(lines);
        });
        assertAltered("lines 1 to 20: a seal's signature was removed");

        Logs.edit(file, lines -> {
            lines.replaceAll(line -> line.replaceFirst(",\"key\":\"[^\"]+\"", ""));
            rechain(lines);
        });
        assertThat(check(directory).damage()).isEmpty();
        assertAltered("lines 1 to 20: the seals are not signed", PUBLIC);
    }

    @Test
    void aLogWithoutSealsIsUnsealedAndFailsWithTheKey() throws IOException {
        Logs.edit(twelveInserts(), lines -> {
            lines.removeIf(SealedLogs::isSeal);
            renumber(lines, 1);
        });
        assertThat(check(directory)).isEqualTo(new SealedLogs(new Sealing(15, 0, 0, 0, 15, 15, 0, false), List.of()));
        assertAltered("lines 1 to 15: there is no seal", PUBLIC);
    }

    @Test
    void aLogStrippedOfItsLaterSealsDoesNotPassForAKilledProxys() throws IOException {
        Logs.edit(twelveInserts(), lines -> {
            lines.subList(18, 20).clear();
            lines.subList(7, 18).removeIf(SealedLogs::isSeal);
            renumber(lines, 1);
        });
        assertAltered("lines 8 to 16: the proxy would have sealed this", PUBLIC);
    }

    @Test
    void anotherKeyIsNamedAndEitherOfTwoWillDo() throws IOException {
        twelveInserts();
        PublicKey other = Signatures.publicKeyOf(SealedLogs.key(2));
        assertAltered("signed by key " + Signatures.name(PUBLIC) + ", not by " + Signatures.name(other), other);
        assertThat(check(directory, other, PUBLIC).damage()).isEmpty();
    }

    @Test
    void linesAfterTheSealedEndAreFound() throws IOException {
        Logs.edit(twelveInserts(), lines -> {
            lines.add(lines.get(17));
            renumber(lines, 1);
        });
        assertAltered("line 21: this was added after");
        assertAltered("line 21: this was added after", PUBLIC);
    }

    @Test
    void withTheKeyALineThatNoSealCanCoverFails() throws IOException {
        Path file = twelveInserts();
        List<String> sound = Files.readAllLines(file);
        for (String added : List.of(sound.get(4).replace("stored", "failed"), "{\"type\":\"write\"}")) {
            Files.writeString(file, String.join("\n", sound) + "\n" + added + "\n");
            assertThat(check(directory).kinds()).containsExactly(Kind.BAD_LINES);
            assertAltered("line 21", PUBLIC);
        }
    }

    @Test
    void withTheKeyAnEmptiedLogFails() throws IOException {
        Files.write(twelveInserts(), new byte[0]);
        assertAltered("no line", PUBLIC);
    }

    @Test
    void aCutOffEndIsAnUncleanStopWithAnUnsealedTail() throws IOException {
        Logs.edit(twelveInserts(), lines -> lines.subList(17, 20).clear());
        SealedLogs found = check(directory, PUBLIC);
        assertThat(found.kinds()).containsExactly(Kind.UNCLEAN_STOP);
        assertThat(found.sealing()).isEqualTo(new Sealing(17, 15, 15, 0, 2, 0, 0, true));
    }

    @Test
    void aFileOfAnotherLogInItsPlaceIsFound(@TempDir Path elsewhere) throws IOException {
        List<Path> files = SealedLogs.write(directory, "a", 3000, 30, null);
        try (AuditLog log = SealedLogs.open(elsewhere, "a", 3000, null)) {
            for (int i = 1; i <= 30; i++) {
                log.append(Events.insert(2000 * i + 1));
            }
        }
        Files.copy(Logs.files(elsewhere).get(1), files.get(1), StandardCopyOption.REPLACE_EXISTING);

        assertThat(check(directory).altered())
                .extracting(detail -> detail.substring(0, detail.indexOf(", line")))
                .containsExactly(files.get(1).toString(), files.get(2).toString());
    }

    @Test
    void filesUnderEachOthersNamesAreFound() throws IOException {
        List<Path> files = SealedLogs.write(directory, "a", 3000, 30, null);
        byte[] second = Files.readAllBytes(files.get(1));
        Files.copy(files.get(2), files.get(1), StandardCopyOption.REPLACE_EXISTING);
        Files.write(files.get(2), second);

        assertThat(check(directory).altered()).hasSize(2).allMatch(detail -> detail.contains("swapped"));
    }

    @Test
    void aFileRemovedFromTheMiddleIsMissedAndFailsWithTheKey() throws IOException {
        List<Path> files = SealedLogs.write(directory, "a", 3000, 30, KEY);
        Files.delete(files.get(1));
        assertThat(check(directory).kinds()).containsExactly(Kind.MISSING_FILES);
        assertAltered(files.get(2) + ", lines 1 to 2: the seal here does not follow", PUBLIC);
    }

    @Test
    void inputThatBeginsInAStretchLeavesThatUnsealed() throws IOException {
        Logs.edit(twelveInserts(), lines -> lines.subList(0, 8).clear());
        assertThat(check(directory).sealing()).isEqualTo(new Sealing(12, 9, 9, 0, 3, 0, 8, false));
        assertAltered("lines 1 to 3", PUBLIC);
    }

    @Test
    void withTheKeyNoLineCanHideWhereRetentionHasBeen() throws IOException {
        List<Path> files = SealedLogs.write(directory, "a", 3000, 30, KEY);
        Logs.edit(files.get(0), lines -> lines.retainAll(List.of(lines.get(3))));
        assertAltered(files.get(0) + ", line 1, to " + files.get(1), PUBLIC);
    }

    /** The first file ends with two unsealed inserts, since the write of a third and its seal failed. */
    private List<Path> failedFile() throws IOException {
        JsonBuffer buffer = new JsonBuffer();
        LineEncoder encoder = new LineEncoder(buffer, Events.start("a"));
        Sealer sealer = new Sealer(KEY);
        List<Path> files = List.of(directory.resolve("1.jsonl"), directory.resolve("2.jsonl"));
        try (LogFile first = new LogFile(files.get(0))) {
            encoder.beginFile(1);
            encoder.seal(Events.T0);
            List.of(insert(1), insert(2)).forEach(encoder::encode);
            sealer.append(first, buffer.bytes(), buffer.size());
            buffer.clear();
            long written = encoder.lines();
            encoder.encode(insert(3));
            encoder.seal(Events.T0);
            first.close();
            assertThatThrownBy(() -> sealer.append(first, buffer.bytes(), buffer.size()))
                    .isInstanceOf(IOException.class);
            encoder.rewind(written);
        }
        try (LogFile second = new LogFile(files.get(1))) {
            encoder.beginFile(2);
            encoder.encode(new Event.Gap(Events.T0, Events.T0, 1, 1));
            encoder.seal(Events.T0);
            encoder.encode(new Event.End(Events.T0));
            encoder.seal(Events.T0);
            sealer.append(second, buffer.bytes(), buffer.size());
        }
        return files;
    }

    @Test
    void theNextFileSealsWhatAFailedOneLeft() throws IOException {
        List<Path> files = failedFile();
        assertThat(check(directory, PUBLIC))
                .isEqualTo(new SealedLogs(new Sealing(10, 10, 10, 0, 0, 0, 0, true), List.of()));
        assertThat(check(files.get(1), PUBLIC).sealing()).isEqualTo(new Sealing(5, 5, 5, 0, 0, 0, 5, true));

        Logs.edit(files.get(0), lines -> fail(lines, 5));
        assertAltered("1.jsonl, line 3, to " + files.get(1) + ", line 3");
    }

    @Test
    void linesLostBeforeARecordedGapAreNoEdit() throws IOException {
        Logs.edit(failedFile().get(0), lines -> lines.remove(4));
        SealedLogs found = check(directory, PUBLIC);
        assertThat(found.altered()).isEmpty();
        assertThat(found.sealing()).isEqualTo(new Sealing(9, 7, 7, 0, 2, 0, 0, true));
    }
}
