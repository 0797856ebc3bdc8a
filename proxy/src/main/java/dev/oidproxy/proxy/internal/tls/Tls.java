package dev.oidproxy.proxy.internal.tls;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings.Security;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.internal.Pem;
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * TLS on the two sides, which are independent. A certificate and its key share one PEM file, as mongod takes them.
 *
 * @param showsCertificate whether servers see a certificate of the proxy's
 */
public record Tls(
        @Nullable SslContext towardsClients, @Nullable SslContext towardsServers, boolean showsCertificate) {
    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);
    private static final Pattern DOTLESS_NAME = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    /** What the connection string says. */
    public interface Options {
        boolean usesTls();

        @Nullable
        String option(String name);

        boolean flag(String name, boolean otherwise);
    }

    public static Tls of(Security security, Options upstream) {
        boolean shows = upstream.usesTls() && upstream.option("tlsCertificateKeyFile") != null;
        boolean clientsShowTheirs = security.caFile() != null && !security.clientCertificateOptional();
        if (shows && !clientsShowTheirs && !security.allowLendingCertificate()) {
            throw new SettingsException("the proxy would show its certificate to the server for clients that show none."
                    + " Require client certificates with --tls-ca-file, or allow it with --allow-lending-certificate.");
        }
        Path own = security.certificateKeyFile();
        try {
            return new Tls(
                    own == null ? null : server(own, security), upstream.usesTls() ? client(upstream) : null, shows);
        } catch (SSLException e) {
            throw new SettingsException("cannot set up TLS: " + Failures.describe(e));
        }
    }

    private static SslContext server(Path own, Security security) throws SSLException {
        String password =
                security.keyPassword() == null ? null : security.keyPassword().reveal();
        Pem pem = new Pem("tls-certificate-key-file", own);
        SslContextBuilder builder = SslContextBuilder.forServer(pem.key(password), pem.certificates());
        if (security.caFile() != null) {
            builder.trustManager(new Pem("tls-ca-file", security.caFile()).certificates())
                    .clientAuth(security.clientCertificateOptional() ? ClientAuth.OPTIONAL : ClientAuth.REQUIRE);
        }
        return builder.build();
    }

    private static SslContext client(Options upstream) throws SSLException {
        SslContextBuilder builder = SslContextBuilder.forClient();
        String authority = upstream.option("tlsCAFile");
        String own = upstream.option("tlsCertificateKeyFile");
        boolean anyCertificate =
                upstream.flag("tlsInsecure", false) || upstream.flag("tlsAllowInvalidCertificates", false);
        boolean anyName = anyCertificate || upstream.flag("tlsAllowInvalidHostnames", false);
        if (anyCertificate) {
            builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
        } else if (authority != null) {
            builder.trustManager(new Pem("upstream's tlsCAFile", Path.of(authority)).certificates());
        }
        if (own != null) {
            Pem pem = new Pem("upstream's tlsCertificateKeyFile", Path.of(own));
            builder.keyManager(pem.key(upstream.option("tlsCertificateKeyFilePassword")), pem.certificates());
        }
        if (anyName) {
            LOG.warn("upstream turns TLS verification off, so another host can pose as the server");
        }
        return builder.endpointIdentificationAlgorithm(anyName ? null : "HTTPS").build();
    }

    /** Null if servers are reached without TLS. */
    public @Nullable SslHandler handlerFor(Address server, ByteBufAllocator allocator) {
        if (towardsServers == null) {
            return null;
        }
        SslHandler handler = towardsServers.newHandler(allocator, server.host(), server.port());
        if (DOTLESS_NAME.matcher(server.host()).matches()) {
            // Left to itself, the JDK sends no name that lacks a dot, as container names do.
            SSLParameters parameters = handler.engine().getSSLParameters();
            parameters.setServerNames(List.of(new SNIHostName(server.host())));
            handler.engine().setSSLParameters(parameters);
        }
        return handler;
    }
}
