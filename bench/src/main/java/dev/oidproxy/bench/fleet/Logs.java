package dev.oidproxy.bench.fleet;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.faults.Period;
import dev.oidproxy.bench.fleet.Evidence.Miss;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.types.ObjectId;

/** What the proxies' logs say, read as a user would: as JSON lines, and through {@code report} and {@code export}. */
final class Logs {
    private static final int TAIL_BYTES = 8192;
    private static final Pattern REPLIED = Pattern.compile("\"replied\":\"([^\"]+)\"");

    final Map<String, List<Period>> uncovered = new TreeMap<>();

    /** Reads that the fence gave up on or could not cover, by reason. */
    final Map<String, Integer> unfenced = new TreeMap<>();

    final Set<Miss> named = new HashSet<>();
    final long reportedPeriods;

    /** The proxies that each transaction, and each retryable write, passed. */
    private final Map<String, Set<String>> transactions = new HashMap<>();

    private final Map<String, Set<String>> writes = new HashMap<>();

    /** The commands' output is left in the directory. */
    Logs(List<Member> members, Path directory) throws IOException {
        for (Member member : members) {
            for (Path file : files(member.log)) {
                // A kill may tear the last line.
                Files.readAllLines(file).stream()
                        .filter(line -> line.endsWith("}"))
                        .forEach(line -> take(member.name, Document.parse(line)));
            }
        }
        Path report = run(members, directory.resolve("report.json"), "report", "--format", "json");
        reportedPeriods = Document.parse(Files.readString(report)).getList("findings", Document.class).stream()
                .filter(finding -> "fence_gap".equals(finding.getString("kind")))
                .mapToLong(finding -> finding.get("count", Number.class).longValue())
                .sum();
        for (String line : Files.readAllLines(run(members, directory.resolve("missed.jsonl"), "export", "--missed"))) {
            Document row = Document.parse(line);
            if (row.getString("id") != null) {
                named.add(new Miss(row.getString("reader"), new ObjectId(row.getString("id"))));
            }
        }
    }

    private void take(String proxy, Document record) {
        switch (record.getString("type")) {
            case "uncovered" -> {
                Period period = new Period(micros(record.getString("since")), micros(record.getString("time")));
                List<Period> periods = uncovered.computeIfAbsent(proxy, first -> new ArrayList<>());
                // A long period is logged again as it grows.
                periods.removeIf(earlier -> earlier.from() == period.from());
                periods.add(period);
            }
            case "unfenced" -> unfenced.merge(record.getString("reason"), 1, Integer::sum);
            case "write", "transaction" -> {
                boolean transaction =
                        record.getString("type").equals("transaction") || record.getBoolean("inTransaction", false);
                (transaction ? transactions : writes)
                        .computeIfAbsent(record.get("session") + " " + record.get("txnNumber"), key -> new HashSet<>())
                        .add(proxy);
            }
            default -> {}
        }
    }

    long transactionsAcrossProxies() {
        return transactions.values().stream().filter(seen -> seen.size() > 1).count();
    }

    long retriesAcrossProxies() {
        return writes.values().stream().filter(seen -> seen.size() > 1).count();
    }

    private static Path run(List<Member> members, Path output, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(ProxyProcess.LAUNCHER));
        command.addAll(List.of(arguments));
        members.forEach(member -> command.add(member.log.toString()));
        Path errors = Path.of(output + ".err");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(errors.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        if (builder.start().onExit().join().exitValue() != 0) {
            throw new IOException(String.join(" ", command) + " failed: " + Files.readString(errors));
        }
        return output;
    }

    /** The time of the last reply in a running proxy's log, by that proxy's clock; 0 if there is none. */
    static long lastReply(Path log) {
        try {
            Path newest = files(log).stream()
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .orElseThrow();
            try (RandomAccessFile file = new RandomAccessFile(newest.toFile(), "r")) {
                long length = file.length();
                byte[] tail = new byte[(int) Math.min(TAIL_BYTES, length)];
                file.seek(length - tail.length);
                file.readFully(tail);
                return REPLIED.matcher(new String(tail, StandardCharsets.UTF_8))
                        .results()
                        .map(match -> micros(match.group(1)))
                        .reduce(0L, (earlier, later) -> later);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Path> files(Path log) throws IOException {
        try (Stream<Path> files = Files.list(log)) {
            return files.filter(file -> file.toString().endsWith(".jsonl")).toList();
        }
    }

    private static long micros(String time) {
        return Micros.of(Instant.parse(time));
    }
}
