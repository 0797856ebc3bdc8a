package dev.oidproxy.bench.fuzz;

import static dev.oidproxy.bench.fuzz.Invariant.require;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.audit.log.Settlement;
import dev.oidproxy.audit.report.JsonReport;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.TextReport;
import dev.oidproxy.lab.server.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The middle of a log file, between a sound first and last line. Whatever it holds, reading goes on past it. */
public final class LogTarget {
    private static final Path FILE =
            Workspace.create().directory().resolve("audit-20261012T011453Z-a1b2c3d4-000001.jsonl");

    /** Of two lines with one number the longer is read, so these two are longer than any input. */
    private static final String COMMON =
            "{\"v\":1,\"proxy\":\"a1b2c3d4\"," + " ".repeat(8192) + "\"time\":\"2026-10-12T01:14:53.000000Z\",";

    private static final String FIRST = COMMON + "\"n\":1,\"type\":\"start\",\"file\":1,\"version\":\"0\","
            + "\"mode\":\"assign\",\"idScheme\":\"standard\",\"generator\":\"0a1b2c3d4e\"}\n";
    private static final String LAST = "\n" + COMMON
            + "\"n\":1000,\"type\":\"gap\",\"since\":\"2026-10-12T01:14:52.000000Z\",\"records\":31,\"documents\":37}\n";

    /** Small, so that a few lines reach its limits. */
    private static final int SETTLEMENT_CAPACITY = 8;

    /** A review costs far more than reading, so only one input in so many gets one. */
    private static final int REVIEW_EVERY = 4;

    private LogTarget() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        overwrite(input);
        List<Entry> entries = new ArrayList<>();
        List<Damage> damage = new ArrayList<>();
        LogReader.read(
                List.of(FILE),
                entries::add,
                damage::add,
                done -> require(done >= 0 && done <= 1, "progress is a fraction"));
        require(
                entries.stream()
                        .anyMatch(entry -> entry.event() instanceof Event.Start start
                                && start.version().equals("0")),
                "the line before the damage is read");
        require(
                entries.stream().anyMatch(entry -> entry.event() instanceof Event.Gap gap && gap.documents() == 37),
                "the line after the damage is read");
        require(!damage.isEmpty(), "lines that are missing are reported");
        settle(entries);
        if (input.length % REVIEW_EVERY == 0) {
            review();
        }
    }

    /** In place: ext4 sends a file that was emptied and refilled to the disk, and the next input would wait for that. */
    private static void overwrite(byte[] input) throws IOException {
        byte[] contents =
                (FIRST + new String(input, StandardCharsets.ISO_8859_1) + LAST).getBytes(StandardCharsets.ISO_8859_1);
        try (RandomAccessFile file = new RandomAccessFile(FILE.toFile(), "rw")) {
            file.write(contents);
            file.setLength(contents.length);
        }
    }

    private static void settle(List<Entry> entries) {
        List<Settled> writes = new ArrayList<>();
        List<Entry> others = new ArrayList<>();
        Settlement settlement = new Settlement(SETTLEMENT_CAPACITY, writes::add, others::add, delayed -> {});
        entries.forEach(settlement);
        settlement.drain();
        long logged = entries.stream()
                .filter(entry -> entry.event() instanceof Event.Write)
                .count();
        require(writes.size() == logged, "every write is settled once");
        require(others.size() == entries.size() - logged, "every other entry is passed on once");
    }

    private static void review() throws IOException {
        Report report = Review.ofLogs(List.of(FILE));
        StringWriter text = new StringWriter();
        TextReport.write(report, new PrintWriter(text));
        JsonReport.write(report, new PrintWriter(text));
        require(
                text.toString().chars().noneMatch(c -> c != '\n' && Character.isISOControl(c)),
                "a report holds no control character");
    }
}
