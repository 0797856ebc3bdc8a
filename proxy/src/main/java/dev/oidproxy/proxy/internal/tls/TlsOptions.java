package dev.oidproxy.proxy.internal.tls;

import org.jspecify.annotations.Nullable;

/** What the connection string says of TLS towards the servers. */
public interface TlsOptions {
    boolean usesTls();

    @Nullable
    String option(String name);

    boolean flag(String name, boolean otherwise);

    /** Whether servers see a certificate of the proxy's. */
    default boolean showsCertificate() {
        return usesTls() && option("tlsCertificateKeyFile") != null;
    }

    default boolean trustsAnyCertificate() {
        return flag("tlsInsecure", false) || flag("tlsAllowInvalidCertificates", false);
    }

    default boolean trustsAnyName() {
        return trustsAnyCertificate() || flag("tlsAllowInvalidHostnames", false);
    }
}
