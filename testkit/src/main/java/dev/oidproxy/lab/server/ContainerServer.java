package dev.oidproxy.lab.server;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** A standalone in the official image. Testcontainers is on the class path of tests only. */
final class ContainerServer implements Deployment {
    private static final int PORT = 27017;
    private static final int READABLE_BY_ALL = 0b110_100_100;

    private final GenericContainer<?> container;
    private final ServerOptions options;

    private ContainerServer(GenericContainer<?> container, ServerOptions options) {
        this.container = container;
        this.options = options;
    }

    static boolean dockerAvailable() {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    static Deployment start(String version, ServerOptions options) {
        if (!dockerAvailable()) {
            throw new ServerException("-Dmongo=container needs Docker, and no Docker engine answers.");
        }
        List<String> command = new ArrayList<>(List.of("mongod", "--wiredTigerCacheSizeGB", "0.25"));
        command.addAll(options.commandLine());
        GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse("mongo:" + version));
        container.setCommand(command.toArray(String[]::new));
        container.addExposedPort(PORT);
        if (options.auth()) {
            container.addEnv("MONGO_INITDB_ROOT_USERNAME", ServerOptions.USER);
            container.addEnv("MONGO_INITDB_ROOT_PASSWORD", ServerOptions.PASSWORD);
        }
        Certificates tls = options.tls();
        if (tls != null) {
            for (Path file : List.of(tls.authority(), tls.server())) {
                container.withCopyFileToContainer(MountableFile.forHostPath(file, READABLE_BY_ALL), file.toString());
            }
        }
        // To create the user, the image starts and stops a server before the real one.
        container.setWaitStrategy(Wait.forLogMessage("(?i).*waiting for connections.*", options.auth() ? 2 : 1));
        container.start();
        return new ContainerServer(container, options);
    }

    @Override
    public List<String> addresses() {
        return List.of(container.getHost() + ":" + container.getMappedPort(PORT));
    }

    @Override
    public ServerOptions options() {
        return options;
    }

    @Override
    public void close() {
        container.stop();
    }
}
