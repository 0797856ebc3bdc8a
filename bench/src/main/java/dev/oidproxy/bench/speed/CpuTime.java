package dev.oidproxy.bench.speed;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The CPU that a process has used, in nanoseconds. Its total moves in ticks of 10 ms, a third of what HAProxy takes for
 * a second of batches, so each thread's exact time is read too.
 */
record CpuTime(long total, Map<Path, Long> threads) {
    static final CpuTime NONE = new CpuTime(0, Map.of());

    static CpuTime of(ProcessHandle process) throws IOException {
        Map<Path, Long> threads = new HashMap<>();
        try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
            for (Path task : tasks) {
                try {
                    threads.put(
                            task,
                            Long.parseLong(
                                    Files.readString(task.resolve("schedstat")).split(" ", 2)[0]));
                } catch (IOException e) {
                    if (Files.exists(task)) {
                        throw e;
                    }
                }
            }
        }
        return new CpuTime(process.info().totalCpuDuration().orElseThrow().toNanos(), threads);
    }

    long since(CpuTime before) {
        // Only the total knows what a thread used before it ended.
        return threads.keySet().containsAll(before.threads.keySet()) ? exact() - before.exact() : total - before.total;
    }

    private long exact() {
        return threads.values().stream().mapToLong(Long::longValue).sum();
    }
}
