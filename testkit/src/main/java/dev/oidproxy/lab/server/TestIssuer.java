package dev.oidproxy.lab.server;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;

/** Makes a set of certificates. {@link Certificates#create} finds it as a service. */
public final class TestIssuer implements Certificates.Issuer {
    @Override
    public Certificates create(Path directory) {
        try {
            Authority issuer = new Authority();
            return new Certificates(
                    issuer.writeOwn(directory.resolve("ca.pem")),
                    issuer.issue(
                            directory.resolve("server.pem"),
                            "CN=server,OU=servers,O=oidproxy",
                            "localhost",
                            "127.0.0.1",
                            "::1"),
                    issuer.issue(directory.resolve("client.pem"), Certificates.CLIENT_SUBJECT),
                    issuer.issue(
                            directory.resolve("misnamed.pem"),
                            "CN=misnamed,OU=servers,O=oidproxy",
                            "elsewhere.invalid"));
        } catch (IOException | GeneralSecurityException e) {
            throw new ServerException("Cannot make test certificates", e);
        }
    }
}
