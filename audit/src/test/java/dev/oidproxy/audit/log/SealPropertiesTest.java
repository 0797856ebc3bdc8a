package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.SealedLogs.KEY;
import static dev.oidproxy.audit.log.SealedLogs.PUBLIC;
import static dev.oidproxy.audit.log.SealedLogs.check;
import static dev.oidproxy.audit.log.SealedLogs.renumber;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SealPropertiesTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anySingleEditIsFound(boolean signed) throws IOException {
        List<Path> files = SealedLogs.write(directory, "a", 4000, 24, signed ? KEY : null);
        PublicKey[] keys = signed ? new PublicKey[] {PUBLIC} : new PublicKey[0];
        assertThat(files).hasSizeGreaterThan(2);
        long all = check(directory, keys).sealing().lines();
        Random random = new Random(signed ? 1 : 2);
        for (int round = 0; round < 400; round++) {
            Path file = files.get(random.nextInt(files.size()));
            List<String> sound = Files.readAllLines(file);
            List<String> lines = new ArrayList<>(sound);
            String edit = edit(lines, random);
            Files.write(file, lines);

            SealedLogs found = check(directory, keys);

            assertThat(found.altered()).as("%s in %s", edit, file).isNotEmpty();
            assertThat(found.sealing().sealed())
                    .as("the check goes on after %s", edit)
                    .isGreaterThanOrEqualTo(all - 2L * sound.size() - 6);
            assertThat(found.sealing().unsealed()).as(edit).isNotNegative();
            Files.write(file, sound);
        }
    }

    private static String edit(List<String> lines, Random random) {
        long first = Long.parseLong(lines.get(0).replaceFirst(".*?\"n\":(\\d+).*", "$1"));
        int at = random.nextInt(lines.size());
        String line = lines.get(at);
        // A changed name or format number makes another log of the line, which is the same as removing it.
        int column = random.nextInt("{\"v\":1,".length(), line.length());
        char other = (char) (' ' + (line.charAt(column) - ' ' + random.nextInt(1, 95)) % 95);
        int kind = random.nextInt(7);
        switch (kind) {
            case 0 -> lines.set(at, line.substring(0, column) + other + line.substring(column + 1));
            case 1 -> lines.set(at, line.substring(0, column) + line.substring(column + 1));
            case 2 -> lines.set(at, line.substring(0, column) + other + line.substring(column));
            case 3, 4 -> lines.remove(at);
            case 5 -> lines.add(at, line);
            default -> Collections.swap(lines, at, (at + random.nextInt(1, lines.size())) % lines.size());
        }
        if (kind >= 4) {
            renumber(lines, first);
        }
        return "edit " + kind + " with '" + other + "' at line " + (at + 1) + ", column " + column + " of " + line;
    }

    @Test
    void noHarmlessChangeIsTakenForAnEdit() throws IOException {
        List<List<Path>> proxies = List.of(
                SealedLogs.write(directory.resolve("a"), "a", 3000, 24, KEY),
                SealedLogs.write(directory.resolve("b"), "b", 5000, 24, KEY));
        Random random = new Random(3);
        for (int round = 0; round < 100; round++) {
            Path copy = Files.createDirectory(directory.resolve("copy" + round));
            List<List<String>> kept = new ArrayList<>();
            for (List<Path> files : proxies) {
                // Retention takes the first files, and a copy may lack the last.
                int from = random.nextInt(files.size());
                kept.add(SealedLogs.lines(files.subList(from, random.nextInt(from, files.size()) + 1)));
            }
            long lines = kept.get(0).size() + kept.get(1).size();
            for (List<String> log : random.nextBoolean() ? kept : List.of(interleave(kept, random))) {
                int cut = random.nextInt(1, log.size());
                ship(log.subList(0, cut), copy, random);
                ship(log.subList(cut, log.size()), copy, random);
            }

            SealedLogs found = random.nextBoolean() ? check(copy) : check(copy, PUBLIC);

            assertThat(found.altered()).as("round %d", round).isEmpty();
            assertThat(found.sealing().signed()).as("round %d", round).isEqualTo(lines);
        }
    }

    private static List<String> interleave(List<List<String>> logs, Random random) {
        List<String> mixed = new ArrayList<>();
        while (!logs.get(0).isEmpty() || !logs.get(1).isEmpty()) {
            List<String> log = logs.get(random.nextInt(2));
            if (!log.isEmpty()) {
                mixed.add(log.remove(0));
            }
        }
        return mixed;
    }

    private static void ship(List<String> lines, Path directory, Random random) throws IOException {
        String end = List.of("\n", "\r\n", "\n\n").get(random.nextInt(3));
        String text =
                (random.nextBoolean() ? "\ufeff" : "") + String.join(end, lines) + (random.nextBoolean() ? end : "");
        boolean packed = random.nextBoolean();
        Path file = directory.resolve(random.nextLong() + (packed ? ".jsonl.gz" : ".jsonl"));
        try (OutputStream out =
                packed ? new GZIPOutputStream(Files.newOutputStream(file)) : Files.newOutputStream(file)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        }
    }
}
