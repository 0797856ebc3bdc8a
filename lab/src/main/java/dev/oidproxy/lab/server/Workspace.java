package dev.oidproxy.lab.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A temporary directory and the processes that use it. Both go when it is closed or the JVM ends, as on Ctrl-C. */
public final class Workspace implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Workspace.class);
    private static final Set<Workspace> OPEN = new HashSet<>();
    private static boolean exiting;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Workspace::closeAll, "workspace-cleanup"));
    }

    private final Path directory;
    private final List<Process> processes = new ArrayList<>();
    private boolean closed;

    private Workspace(Path directory) {
        this.directory = directory;
    }

    public static Workspace create() {
        synchronized (OPEN) {
            if (exiting) {
                throw new ServerException("Interrupted.");
            }
            try {
                Workspace workspace = new Workspace(Files.createTempDirectory("oidproxy-lab-"));
                OPEN.add(workspace);
                return workspace;
            } catch (IOException e) {
                throw new ServerException("Cannot create a temporary directory", e);
            }
        }
    }

    public Path directory() {
        return directory;
    }

    /** Starts a process that writes both of its output streams to {@code log}. */
    public synchronized Process start(List<String> command, Path log) {
        if (closed) {
            throw new ServerException("Interrupted.");
        }
        try {
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            processes.removeIf(earlier -> !earlier.isAlive());
            processes.add(process);
            return process;
        } catch (IOException e) {
            throw new ServerException("Cannot start " + command.get(0), e);
        }
    }

    @Override
    public void close() {
        discard();
        synchronized (OPEN) {
            OPEN.remove(this);
        }
    }

    private synchronized void discard() {
        if (closed) {
            return;
        }
        closed = true;
        for (Process process : processes) {
            List<ProcessHandle> children = process.descendants().toList();
            process.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
        }
        try {
            deleteTree(directory);
        } catch (IOException e) {
            LOG.warn("Could not remove {}: {}", directory, e.toString());
        }
    }

    static void deleteTree(Path root) throws IOException {
        if (Files.exists(root)) {
            try (Stream<Path> paths = Files.walk(root)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    private static void closeAll() {
        List<Workspace> open;
        synchronized (OPEN) {
            exiting = true;
            open = List.copyOf(OPEN);
        }
        open.forEach(Workspace::close);
    }
}
