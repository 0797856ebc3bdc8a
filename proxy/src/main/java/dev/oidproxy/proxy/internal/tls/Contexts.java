package dev.oidproxy.proxy.internal.tls;

import dev.oidproxy.config.Settings.Security;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.internal.Pem;
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** What the TLS files held when they were read. A certificate and its key share one PEM file, as mongod takes them. */
record Contexts(@Nullable Side clients, @Nullable Side servers) {
    /** @param shown the proxy's own certificate; null if it shows none on this side */
    record Side(SslContext context, @Nullable X509Certificate shown) {}

    static Contexts read(Security security, TlsOptions upstream) {
        boolean clientsShowTheirs = security.caFile() != null && !security.clientCertificateOptional();
        if (upstream.showsCertificate() && !clientsShowTheirs && !security.allowLendingCertificate()) {
            throw new SettingsException("the proxy would show its certificate to the server for clients that show none."
                    + " Require client certificates with --tls-ca-file, or allow it with --allow-lending-certificate.");
        }
        Path own = security.certificateKeyFile();
        try {
            return new Contexts(
                    own == null ? null : towardsClients(own, security),
                    upstream.usesTls() ? towardsServers(upstream) : null);
        } catch (SSLException e) {
            throw new SettingsException("cannot set up TLS: " + Failures.describe(e));
        }
    }

    private static Side towardsClients(Path own, Security security) throws SSLException {
        String password =
                security.keyPassword() == null ? null : security.keyPassword().reveal();
        Pem pem = new Pem("tls-certificate-key-file", own);
        SslContextBuilder builder = SslContextBuilder.forServer(pem.key(password), pem.certificates());
        if (security.caFile() != null) {
            builder.trustManager(new Pem("tls-ca-file", security.caFile()).certificates())
                    .clientAuth(security.clientCertificateOptional() ? ClientAuth.OPTIONAL : ClientAuth.REQUIRE);
        }
        return new Side(builder.build(), pem.certificates().get(0));
    }

    private static Side towardsServers(TlsOptions upstream) throws SSLException {
        SslContextBuilder builder = SslContextBuilder.forClient();
        String authority = upstream.option("tlsCAFile");
        String own = upstream.option("tlsCertificateKeyFile");
        if (upstream.trustsAnyCertificate()) {
            builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
        } else if (authority != null) {
            builder.trustManager(new Pem("upstream's tlsCAFile", Path.of(authority)).certificates());
        }
        X509Certificate shown = null;
        if (own != null) {
            Pem pem = new Pem("upstream's tlsCertificateKeyFile", Path.of(own));
            shown = pem.certificates().get(0);
            builder.keyManager(pem.key(upstream.option("tlsCertificateKeyFilePassword")), pem.certificates());
        }
        builder.endpointIdentificationAlgorithm(upstream.trustsAnyName() ? null : "HTTPS");
        return new Side(builder.build(), shown);
    }
}
