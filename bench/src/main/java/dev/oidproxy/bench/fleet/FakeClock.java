package dev.oidproxy.bench.fleet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A wall clock for one process, by libfaketime, that can be stepped while it runs. Its monotonic clock stays true. */
final class FakeClock {
    /** The dynamic linker expands {@code $LIB}. */
    private static final String LIBRARY = "/usr/$LIB/faketime/libfaketimeMT.so.1";

    private final Path file;

    FakeClock(Path file) throws IOException {
        this.file = file;
        setOffset(0);
    }

    Map<String, String> environment() {
        return Map.of(
                "LD_PRELOAD", LIBRARY,
                "FAKETIME_TIMESTAMP_FILE", file.toString(),
                "FAKETIME_NO_CACHE", "1",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                // With this workaround, which newer C libraries turn on, the JVM's timed waits end at once.
                "FAKETIME_FORCE_MONOTONIC_FIX", "0",
                "NO_FAKE_STAT", "1");
    }

    /** Removes the library's shared memory, which outlives a JVM and would trip a later process with that number. */
    static void tidyAfter(long pid) {
        for (String prefix : List.of("faketime_shm_", "sem.faketime_sem_")) {
            try {
                Files.deleteIfExists(Path.of("/dev/shm", prefix + pid));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    void setOffset(int seconds) throws IOException {
        // The library reads the file at every call, and must never find it half written.
        Path next = Files.writeString(Path.of(file + ".next"), String.format(Locale.ROOT, "%+d%n", seconds));
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
