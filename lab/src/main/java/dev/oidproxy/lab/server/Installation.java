package dev.oidproxy.lab.server;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds mongod: in a setting, else on PATH, else in the user's cache, where it is installed if need be. */
final class Installation {
    private static final Logger LOG = LoggerFactory.getLogger(Installation.class);
    private static final String DEFAULT_VERSION = "8.3.7";

    private final Properties properties;
    private final Map<String, String> environment;

    Installation(Properties properties, Map<String, String> environment) {
        this.properties = properties;
        this.environment = environment;
    }

    static Installation current() {
        return new Installation(System.getProperties(), System.getenv());
    }

    Path mongod() {
        return present().orElseGet(this::install);
    }

    Path mongos() {
        Path mongos = mongod().resolveSibling("mongos");
        if (!Files.isExecutable(mongos)) {
            throw new ServerException("A sharded cluster needs " + mongos + ", which is missing.");
        }
        return mongos;
    }

    /** Whether there is a mongod, or a tool that can install one. */
    boolean available() {
        return present().isPresent() || installer().isPresent();
    }

    String version() {
        String version = chosenVersion().orElse(DEFAULT_VERSION);
        if (!version.matches("\\d+(\\.\\d+){0,2}")) {
            throw new ServerException(
                    "'" + version + "' is not a MongoDB version; give one such as " + DEFAULT_VERSION + ".");
        }
        return version;
    }

    private Optional<String> chosenVersion() {
        return setting("mongo.version", "OIDPROXY_MONGO_VERSION");
    }

    private Optional<Path> present() {
        Optional<Path> named = setting("mongod", "OIDPROXY_MONGOD").map(Path::of);
        if (named.isPresent() && !isProgram(named.get())) {
            throw new ServerException(
                    "OIDPROXY_MONGOD or -Dmongod names " + named.get() + ", which is not a program that can be run.");
        }
        // Whoever asks for a version must not be given whichever one is on PATH.
        return named.or(() -> chosenVersion().isPresent() ? Optional.empty() : onPath("mongod"))
                .or(this::cached);
    }

    private Optional<Path> cached() {
        Path mongod = prefix().resolve("bin/mongod");
        return isProgram(mongod) && !Files.exists(besidePrefix(".unfinished")) ? Optional.of(mongod) : Optional.empty();
    }

    private Optional<Path> installer() {
        return Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> onPath(name).stream())
                .findFirst();
    }

    /** A conda prefix cannot be built elsewhere and moved into place, so a marker covers the time it is incomplete. */
    private Path install() {
        Path installer = installer()
                .orElseThrow(() -> new ServerException("No mongod was found, and no micromamba, mamba or conda to"
                        + " install one with. Put one of them on PATH, set OIDPROXY_MONGOD to a mongod, use a server"
                        + " of your own with --upstream URI, or run `docker compose up`."));
        // A file lock keeps out other processes, but not other threads.
        synchronized (Installation.class) {
            try {
                Files.createDirectories(cache());
                try (FileChannel lock = FileChannel.open(besidePrefix(".lock"), CREATE, WRITE)) {
                    lock.lock();
                    if (cached().isEmpty()) {
                        Files.write(besidePrefix(".unfinished"), new byte[0]);
                        Workspace.deleteTree(prefix());
                        runInstaller(installer);
                        Files.delete(besidePrefix(".unfinished"));
                    }
                }
            } catch (IOException e) {
                throw new ServerException("Cannot install MongoDB into " + prefix(), e);
            }
        }
        return cached().orElseThrow(() -> new ServerException(installer + " left no mongod in " + prefix() + "."));
    }

    private void runInstaller(Path installer) throws IOException {
        LOG.info("Installing MongoDB {} from conda-forge into {}; this happens once", version(), prefix());
        try (Workspace workspace = Workspace.create()) {
            Path log = workspace.directory().resolve("install.log");
            List<String> command = List.of(
                    installer.toString(),
                    "create",
                    "--quiet",
                    "--yes",
                    "--prefix",
                    prefix().toString(),
                    "--override-channels",
                    "--channel",
                    "conda-forge",
                    "mongodb=" + version());
            if (workspace.start(command, log).onExit().join().exitValue() != 0) {
                throw new ServerException(installer.getFileName() + " could not install MongoDB " + version()
                        + ". Choose another version with OIDPROXY_MONGO_VERSION, set OIDPROXY_MONGOD to a mongod, use"
                        + " --upstream URI, or run `docker compose up`. It said:\n" + Mongod.tail(log));
            }
        }
    }

    private Path cache() {
        return variable("XDG_CACHE_HOME")
                .map(Path::of)
                .orElseGet(() -> Path.of(variable("HOME").orElse(properties.getProperty("user.home")), ".cache"))
                .resolve("oidproxy")
                .toAbsolutePath();
    }

    private Path prefix() {
        return besidePrefix("");
    }

    private Path besidePrefix(String suffix) {
        return cache().resolve("mongodb-" + version() + suffix);
    }

    private Optional<Path> onPath(String program) {
        return Arrays.stream(variable("PATH").orElse("").split(File.pathSeparator))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, program))
                .filter(Installation::isProgram)
                .findFirst();
    }

    private static boolean isProgram(Path path) {
        return Files.isRegularFile(path) && Files.isExecutable(path);
    }

    private Optional<String> setting(String property, String variable) {
        return Optional.ofNullable(properties.getProperty(property))
                .filter(value -> !value.isBlank())
                .or(() -> variable(variable));
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }
}
