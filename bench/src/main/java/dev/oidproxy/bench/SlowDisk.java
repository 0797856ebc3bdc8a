package dev.oidproxy.bench;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Objects;

/** Makes a child process's writes and syncs of its log slow, or hang, in the C library. It needs Linux and {@code cc}. */
public final class SlowDisk {
    // The places in the memory that slow-disk.c shares.
    private static final int WRITE_DELAY = 0;
    private static final int SYNC_DELAY = 4;
    private static final int DELAYED_CALLS = 8;
    private static final int SIZE = 12;

    private static final int UNTIL_MENDED = -1;

    private final Path library;
    private final Path controlFile;
    private final ByteBuffer control;

    /** Builds the library in the directory. */
    public SlowDisk(Path directory) throws IOException {
        Path source = directory.resolve("slow-disk.c");
        try (InputStream text = SlowDisk.class.getResourceAsStream("slow-disk.c")) {
            Files.copy(Objects.requireNonNull(text), source);
        }
        library = directory.resolve("slow-disk.so").toAbsolutePath();
        Process cc = new ProcessBuilder("cc", "-O", "-shared", "-fPIC", "-o", library.toString(), source.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(cc.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (cc.onExit().join().exitValue() != 0) {
            throw new IOException("cannot compile " + source + ":\n" + output);
        }
        controlFile = Files.write(directory.resolve("slow-disk.control").toAbsolutePath(), new byte[SIZE]);
        try (FileChannel file = FileChannel.open(controlFile, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            control = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE).order(ByteOrder.nativeOrder());
        }
    }

    /** For the process that is to suffer. */
    public Map<String, String> environment() {
        return Map.of("LD_PRELOAD", library.toString(), "SLOW_DISK_CONTROL", controlFile.toString());
    }

    public void delayWrites(int millis) {
        control.putInt(WRITE_DELAY, millis);
    }

    public void hangWrites() {
        delayWrites(UNTIL_MENDED);
    }

    public void hangSyncs() {
        control.putInt(SYNC_DELAY, UNTIL_MENDED);
    }

    /** Calls that hang go on. */
    public void mend() {
        control.putInt(WRITE_DELAY, 0).putInt(SYNC_DELAY, 0);
    }

    /** How many calls have been delayed or made to hang. */
    public int delayedCalls() {
        return control.getInt(DELAYED_CALLS);
    }
}
