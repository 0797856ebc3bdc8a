package dev.oidproxy.proxy;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings.Security;
import dev.oidproxy.config.SettingsException;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.NetUtil;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * TLS on the two sides, which are independent. A certificate and its key share one PEM file, as mongod takes them.
 *
 * @param showsCertificate whether servers see a certificate of the proxy's
 */
record Tls(@Nullable SslContext towardsClients, @Nullable SslContext towardsServers, boolean showsCertificate) {
    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);

    static Tls of(Security security, Upstream upstream) {
        boolean shows = upstream.usesTls() && upstream.option("tlsCertificateKeyFile") != null;
        boolean clientsShowTheirs = security.caFile() != null && !security.clientCertificateOptional();
        if (shows && !clientsShowTheirs && !security.allowLendingCertificate()) {
            throw new SettingsException("the proxy would show its certificate to the server for clients that show none."
                    + " Require client certificates with --tls-ca-file, or allow it with --allow-lending-certificate.");
        }
        Path own = security.certificateKeyFile();
        if (own == null && security.caFile() != null) {
            throw new SettingsException("tls-ca-file needs tls-certificate-key-file: clients use TLS only with both");
        }
        return new Tls(
                own == null
                        ? null
                        : load("tls-certificate-key-file or tls-ca-file", () -> server(own.toFile(), security)),
                upstream.usesTls() ? load("a TLS file that upstream names", () -> client(upstream)) : null,
                shows);
    }

    private static SslContext server(File pem, Security security) throws Exception {
        String password =
                security.keyPassword() == null ? null : security.keyPassword().reveal();
        SslContextBuilder builder = SslContextBuilder.forServer(pem, pem, password);
        if (security.caFile() != null) {
            builder.trustManager(security.caFile().toFile())
                    .clientAuth(security.clientCertificateOptional() ? ClientAuth.OPTIONAL : ClientAuth.REQUIRE);
        }
        return builder.build();
    }

    private static SslContext client(Upstream upstream) throws Exception {
        SslContextBuilder builder = SslContextBuilder.forClient();
        String authority = upstream.option("tlsCAFile");
        String own = upstream.option("tlsCertificateKeyFile");
        boolean anyCertificate =
                upstream.flag("tlsInsecure", false) || upstream.flag("tlsAllowInvalidCertificates", false);
        boolean anyName = anyCertificate || upstream.flag("tlsAllowInvalidHostnames", false);
        if (anyCertificate) {
            builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
        } else if (authority != null) {
            builder.trustManager(new File(authority));
        }
        if (own != null) {
            builder.keyManager(new File(own), new File(own), upstream.option("tlsCertificateKeyFilePassword"));
        }
        if (anyName) {
            LOG.warn("upstream turns TLS verification off, so another host can pose as the server");
        }
        return builder.endpointIdentificationAlgorithm(anyName ? null : "HTTPS").build();
    }

    private static SslContext load(String what, Callable<SslContext> loader) {
        try {
            return loader.call();
        } catch (SettingsException e) {
            throw e;
        } catch (Exception e) {
            throw new SettingsException("cannot use " + what + ": " + e.getMessage()
                    + ". Check that it is readable PEM, and that an encrypted key has its password.");
        }
    }

    /** Null if servers are reached without TLS. */
    @Nullable
    SslHandler handlerFor(Address server, ByteBufAllocator allocator) {
        if (towardsServers == null) {
            return null;
        }
        SslHandler handler = towardsServers.newHandler(allocator, server.host(), server.port());
        if (NetUtil.createByteArrayFromIpAddressString(server.host()) == null
                && !server.host().contains("_")) {
            // Left to itself, the JDK sends no name that lacks a dot, as container names do.
            SSLParameters parameters = handler.engine().getSSLParameters();
            parameters.setServerNames(List.of(new SNIHostName(server.host())));
            handler.engine().setSSLParameters(parameters);
        }
        return handler;
    }
}
