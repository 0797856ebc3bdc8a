package dev.oidproxy.proxy;

import dev.oidproxy.audit.Text;
import dev.oidproxy.config.Setting;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.Settings.Security;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.internal.Changes;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.tls.TlsOptions;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes what can change in a running proxy: the fence's settings when told, and TLS files also when they are replaced. */
final class Reloader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);
    private static final int LOOK_SECONDS = 1;

    /** A certificate that was refused may only have been not valid yet. */
    private static final int LOOKS_BETWEEN_TRIES = 60;

    private final Tls tls;
    private final TlsOptions upstream;
    private final Consumer<Settings.Fence> fence;
    private final InstantSource clock;
    private final AtomicLong failures = new AtomicLong();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("oidproxy-reload", true));
    private Settings running;
    private List<String> loaded;
    private List<String> lastSeen;
    private int looksUntilTry;

    /** The stamps are from before {@code tls} read the files, so that no change falls between the two. */
    Reloader(
            Settings running,
            List<String> stamps,
            Tls tls,
            TlsOptions upstream,
            Consumer<Settings.Fence> fence,
            InstantSource clock) {
        this.running = running;
        this.tls = tls;
        this.upstream = upstream;
        this.fence = fence;
        this.clock = clock;
        this.loaded = stamps;
        this.lastSeen = stamps;
        if (!stamps.isEmpty()) {
            thread.scheduleWithFixedDelay(this::look, LOOK_SECONDS, LOOK_SECONDS, TimeUnit.SECONDS);
        }
    }

    /** What shows that a TLS file was replaced. Links are followed, since Kubernetes swaps one. */
    static List<String> stamps(Security security, TlsOptions upstream) {
        return Tls.files(security, upstream).stream().map(Reloader::stamp).toList();
    }

    private static String stamp(Path file) {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            return now.fileKey() + " " + now.size() + " " + now.lastModifiedTime();
        } catch (IOException e) {
            return "unreadable";
        }
    }

    /** Takes all that it can of the new settings, or none of them. Returns whether it did. */
    synchronized boolean reload(Supplier<Settings> source) {
        try {
            Settings wanted = source.get();
            Settings next = new Settings(
                    running.network(),
                    running.ids(),
                    running.audit(),
                    changeable(wanted.security()),
                    running.limits(),
                    wanted.fence(),
                    running.fleet());
            readFiles(next.security());
            fence.accept(next.fence());
            List<Setting> changed = Changes.between(running, next);
            running = next;
            LOG.info("reloaded: {}{}", changed.isEmpty() ? "no setting has changed" : keys(changed), expiry());
            List<Setting> left = Changes.between(next, wanted);
            if (!left.isEmpty()) {
                LOG.warn("these settings have changed and need a restart: {}", keys(left));
            }
            return true;
        } catch (SettingsException e) {
            failures.incrementAndGet();
            LOG.error("not reloaded, and running on as before: {}", Text.printable(String.valueOf(e.getMessage())));
            return false;
        }
    }

    /** Turning TLS on or off would lock out every application, and the {@code allow-} switches are read at the start. */
    private Security changeable(Security wanted) {
        Security now = running.security();
        if ((wanted.certificateKeyFile() == null) != (now.certificateKeyFile() == null)) {
            return now;
        }
        return new Security(
                wanted.certificateKeyFile(),
                wanted.keyPassword(),
                wanted.caFile(),
                wanted.clientCertificateOptional(),
                now.allowX509Login(),
                now.allowLendingCertificate(),
                now.allowRemoteClients());
    }

    private void readFiles(Security security) {
        List<String> stamps = stamps(security, upstream);
        tls.reload(security, clock.instant());
        loaded = stamps;
        lastSeen = stamps;
    }

    /** Files are read once they have stood still between two looks, so a half-written one is not. */
    private synchronized void look() {
        List<String> seen = stamps(running.security(), upstream);
        if (!seen.equals(lastSeen)) {
            lastSeen = seen;
            looksUntilTry = 0;
        } else if (!seen.equals(loaded) && looksUntilTry-- == 0) {
            looksUntilTry = LOOKS_BETWEEN_TRIES;
            try {
                readFiles(running.security());
                LOG.info("reloaded the TLS files, which were replaced{}", expiry());
            } catch (SettingsException e) {
                failures.incrementAndGet();
                LOG.error("keeping the old certificates: {}", Text.printable(String.valueOf(e.getMessage())));
            }
        }
    }

    private String expiry() {
        return tls.expiryForClients()
                .or(tls::expiryForServers)
                .map(time -> "; the certificate expires at " + time)
                .orElse("");
    }

    private static String keys(List<Setting> settings) {
        return settings.stream().map(Setting::key).collect(Collectors.joining(", "));
    }

    long failures() {
        return failures.get();
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
