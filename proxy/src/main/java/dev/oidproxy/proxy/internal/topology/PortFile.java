package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which member had which port. With it, running applications find each member where it was after a restart of the
 * proxy, even if the only seed is down. Losing it costs no more than that.
 *
 * @param file null if ports are picked anew at each start
 * @param upstream a file written for another deployment is ignored
 */
public record PortFile(@Nullable Path file, String upstream) {
    private static final Logger LOG = LoggerFactory.getLogger(PortFile.class);
    private static final String UPSTREAM = "upstream";

    Map<Address, Integer> load() {
        if (file == null) {
            return Map.of();
        }
        try (InputStream in = Files.newInputStream(file)) {
            Properties saved = new Properties();
            saved.load(in);
            Map<Address, Integer> ports = new LinkedHashMap<>();
            if (upstream.equals(saved.remove(UPSTREAM))) {
                for (String member : new TreeSet<>(saved.stringPropertyNames())) {
                    Address listener = Address.parse(
                            "localhost:" + saved.getProperty(member).strip(), 0);
                    ports.put(Address.parse(member, Address.MONGODB_PORT), listener.port());
                }
            }
            return ports;
        } catch (NoSuchFileException e) {
            return Map.of();
        } catch (IOException | IllegalArgumentException e) {
            LOG.warn("cannot read {}, so members may get other ports than before: {}", file, Failures.describe(e));
            return Map.of();
        }
    }

    void save(Map<Address, Integer> ports) {
        if (file == null) {
            return;
        }
        Properties saved = new Properties();
        saved.setProperty(UPSTREAM, upstream);
        ports.forEach((member, port) -> saved.setProperty(member.toString(), port.toString()));
        try {
            Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".members", null);
            try (OutputStream out = Files.newOutputStream(draft)) {
                saved.store(out, "The port of each member, kept by oidproxy");
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            LOG.warn("cannot write {}, so members may get other ports after a restart: {}", file, Failures.describe(e));
        }
    }
}
