package dev.oidproxy.proxy;

import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What {@code audit-spool} means on this machine. */
final class SpoolDirectory {
    private static final Path SHARED_MEMORY = Path.of("/dev/shm");

    /** Linux gives this fixed name to the IPC namespace that it starts with. A container has another. */
    private static final Path MACHINE_NAMESPACE = Path.of("ipc:[4026531839]");

    private SpoolDirectory() {}

    /** Null for no spool. */
    static @Nullable Path of(Settings.Audit audit) {
        if (audit.sync() == Settings.Sync.ALWAYS || audit.spool() instanceof Settings.Spool.Off) {
            return null;
        }
        if (!(audit.spool() instanceof Settings.Spool.In given)) {
            return sharedMemoryOutlivesUs() && isUsable(SHARED_MEMORY) ? SHARED_MEMORY : null;
        }
        if (!isUsable(given.directory())) {
            throw new SettingsException("audit-spool: " + given.directory() + " is not a directory in memory (tmpfs)"
                    + " that the proxy can write to. On a disk, a spool would stop the whole proxy when the disk hangs;"
                    + " name another, or set it to off");
        }
        return given.directory();
    }

    /** A container's goes with it, and systemd clears a service's if its unit has RemoveIPC or DynamicUser. */
    private static boolean sharedMemoryOutlivesUs() {
        try {
            return System.getenv("INVOCATION_ID") == null
                    && Files.readSymbolicLink(Path.of("/proc/self/ns/ipc")).equals(MACHINE_NAMESPACE);
        } catch (IOException notLinux) {
            return false;
        }
    }

    private static boolean isUsable(Path directory) {
        try {
            return Files.isDirectory(directory)
                    && Files.isWritable(directory)
                    && Files.getFileStore(directory).type().equals("tmpfs");
        } catch (IOException unknown) {
            return false;
        }
    }
}
