package dev.oidproxy.bench.faults;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.faults.Violation.Kind;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What one proxy process holds, seen from outside through Linux's {@code /proc}, and whether it gives it back. */
final class Vitals {
    /** Netty then reports every buffer that is collected without having been released. */
    static final String JAVA_OPTIONS = "-Dio.netty.leakDetection.level=paranoid"
            + " -Dio.netty.leakDetection.targetRecords=0 -XX:+StartAttachListener";

    /** Pools start their threads on demand, and none has more than this. */
    private static final int LARGEST_POOL = 4;

    private static final Duration PATIENCE = Duration.ofSeconds(45);
    private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");
    private static final Pattern GENERATION_USED = Pattern.compile("total \\d+K, used (\\d+)K");

    record Sample(long residentKb, long liveHeapKb, int descriptors, int threads) {}

    private final ProxyProcess proxy;
    private final Path proc;
    private int idleDescriptors = Integer.MAX_VALUE;

    /** For a proxy that has had no client yet. */
    Vitals(ProxyProcess proxy) {
        this.proxy = proxy;
        this.proc = Path.of("/proc", Long.toString(proxy.pid()));
        // The connections that showed it to be ready take a moment to close.
        for (int i = 0; i < 5; i++) {
            Wait.millis(40);
            idleDescriptors = Math.min(idleDescriptors, entries("fd").size());
        }
    }

    /** Collects the proxy's garbage first. */
    Sample sample() {
        collectGarbage();
        return new Sample(
                sum(RESIDENT, read(proc.resolve("status"))),
                sum(GENERATION_USED, jcmd("GC.heap_info")),
                entries("fd").size(),
                entries("task").size());
    }

    /** A leaked buffer is reported by the first allocation after the collection that finds it. */
    private void collectGarbage() {
        jcmd("GC.run");
    }

    /** For a proxy whose clients have all gone. */
    List<Violation> leaks() {
        return leaks(PATIENCE);
    }

    List<Violation> leaks(Duration patience) {
        List<Violation> leaks = new ArrayList<>();
        if (!Wait.until(patience, () -> entries("fd").size() <= idleDescriptors)) {
            String open = run("ls", "-l", proc.resolve("fd").toString());
            leaks.add(new Violation(Kind.LEAKED_DESCRIPTOR, idleDescriptors + " were open at the start; now " + open));
        }
        for (String gauge :
                List.of("oidproxy_buffered_bytes", "oidproxy_buffer_waiting", "oidproxy_connections_open")) {
            if (!Wait.until(patience, () -> proxy.metric(gauge) == 0)) {
                leaks.add(new Violation(Kind.LEAKED_BUFFER, gauge + " stays at " + proxy.metric(gauge)));
            }
        }
        threadsByName().forEach((name, count) -> {
            if (count > LARGEST_POOL && !name.contains("Compiler")) {
                leaks.add(new Violation(Kind.LEAKED_THREAD, count + " threads are called " + name));
            }
        });
        collectGarbage();
        // Greeting the members, which this makes the proxy do, allocates buffers.
        proxy.isReady();
        return leaks;
    }

    /** What the proxy itself has reported. This ends it, since only then is all of its output in the file. */
    List<Violation> complaints() {
        proxy.close();
        List<Violation> complaints = new ArrayList<>();
        read(proxy.log()).lines().forEach(line -> {
            if (line.contains("LEAK:")) {
                complaints.add(new Violation(Kind.LEAKED_BUFFER, proxy.log() + ": " + line));
            } else if (line.contains("unexpected error") || line.contains("OutOfMemory") || line.startsWith("\tat ")) {
                complaints.add(new Violation(Kind.UNEXPECTED_ERROR, proxy.log() + ": " + line));
            }
        });
        return complaints;
    }

    private Map<String, Integer> threadsByName() {
        Map<String, Integer> names = new TreeMap<>();
        for (File task : entries("task")) {
            names.merge(nameOf(task).replaceAll("[-#\\d\\s]", ""), 1, Integer::sum);
        }
        return names;
    }

    private static String nameOf(File task) {
        try {
            return Files.readString(task.toPath().resolve("comm"));
        } catch (IOException endedMeanwhile) {
            return "ended";
        }
    }

    private List<File> entries(String directory) {
        return List.of(Objects.requireNonNull(proc.resolve(directory).toFile().listFiles(), "the proxy has died"));
    }

    private String jcmd(String command) {
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        return run(jcmd.toString(), "-J-XX:TieredStopAtLevel=1", Long.toString(proxy.pid()), command);
    }

    /** No file of the proxy may grow past this; a write that would is cut short, and the next one fails. */
    void limitFileSize(String bytes) {
        run("prlimit", "--pid", Long.toString(proxy.pid()), "--fsize=" + bytes + ":");
    }

    private static String run(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException(String.join(" ", command) + " failed: " + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long sum(Pattern number, String text) {
        Stream<Long> found = number.matcher(text).results().map(match -> Long.parseLong(match.group(1)));
        return found.reduce(Long::sum).orElseThrow(() -> new IllegalStateException("no " + number + " in " + text));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
