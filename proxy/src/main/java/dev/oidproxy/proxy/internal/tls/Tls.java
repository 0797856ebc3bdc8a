package dev.oidproxy.proxy.internal.tls;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings.Security;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.proxy.internal.tls.Contexts.Side;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslHandler;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** TLS on the two sides, which are independent. Each connection keeps the certificates that it began with. */
public final class Tls {
    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);
    private static final Pattern DOTLESS_NAME = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    private final TlsOptions upstream;
    private volatile Contexts contexts;

    public Tls(Security security, TlsOptions upstream) {
        this.upstream = upstream;
        this.contexts = Contexts.read(security, upstream);
        if (upstream.usesTls() && upstream.trustsAnyName()) {
            LOG.warn("upstream turns TLS verification off, so another host can pose as the server");
        }
    }

    /** The files that these settings have it read. */
    public static List<Path> files(Security security, TlsOptions upstream) {
        Stream<Path> towardsServers = Stream.of("tlsCAFile", "tlsCertificateKeyFile")
                .flatMap(name -> Stream.ofNullable(upstream.usesTls() ? upstream.option(name) : null))
                .map(Path::of);
        return Stream.concat(Stream.of(security.certificateKeyFile(), security.caFile()), towardsServers)
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * Reads the files again, for new connections.
     *
     * @throws SettingsException if any cannot be used, and then nothing changes
     */
    public void reload(Security security, Instant now) {
        Contexts fresh = Contexts.read(security, upstream);
        requireValid(shownOn(fresh.clients()), shownOn(contexts.clients()), "tls-certificate-key-file", now);
        requireValid(shownOn(fresh.servers()), shownOn(contexts.servers()), "upstream's tlsCertificateKeyFile", now);
        contexts = fresh;
    }

    private static void requireValid(
            Optional<X509Certificate> fresh, Optional<X509Certificate> old, String setting, Instant now) {
        if (fresh.isPresent() && !fresh.equals(old)) {
            Instant from = fresh.get().getNotBefore().toInstant();
            Instant to = fresh.get().getNotAfter().toInstant();
            if (now.isBefore(from) || now.isAfter(to)) {
                throw new SettingsException(
                        "the certificate in " + setting + " is valid only from " + from + " to " + to);
            }
        }
    }

    private static Optional<X509Certificate> shownOn(@Nullable Side side) {
        return Optional.ofNullable(side).map(Side::shown);
    }

    /** Of the certificate that clients see, if there is one. */
    public Optional<Instant> expiryForClients() {
        return shownOn(contexts.clients()).map(shown -> shown.getNotAfter().toInstant());
    }

    public Optional<Instant> expiryForServers() {
        return shownOn(contexts.servers()).map(shown -> shown.getNotAfter().toInstant());
    }

    /** Null if clients come without TLS. */
    public @Nullable SslHandler handlerForClient(ByteBufAllocator allocator) {
        Side side = contexts.clients();
        return side == null ? null : side.context().newHandler(allocator);
    }

    /** Null if servers are reached without TLS. */
    public @Nullable SslHandler handlerFor(Address server, ByteBufAllocator allocator) {
        Side side = contexts.servers();
        if (side == null) {
            return null;
        }
        SslHandler handler = side.context().newHandler(allocator, server.host(), server.port());
        if (DOTLESS_NAME.matcher(server.host()).matches()) {
            // Left to itself, the JDK sends no name that lacks a dot, as container names do.
            SSLParameters parameters = handler.engine().getSSLParameters();
            parameters.setServerNames(List.of(new SNIHostName(server.host())));
            handler.engine().setSSLParameters(parameters);
        }
        return handler;
    }
}
