package dev.oidproxy.lab.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.oidproxy.config.internal.Pem;
import dev.oidproxy.lab.server.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EndpointTest {
    @Test
    void aClientsKeyIsReadAsTheProxyReadsIt(@TempDir Path directory) throws IOException {
        Pem client = new Pem("client", Certificates.shared().client());
        Path file = directory.resolve("traditional.pem");
        try (JcaPEMWriter pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            pem.writeObject(client.certificates().get(0));
            pem.writeObject(
                    client.key(null),
                    new JcePEMEncryptorBuilder("DES-EDE3-CBC")
                            .setProvider(new BouncyCastleProvider())
                            .build("sesame".toCharArray()));
        }
        String uri = "mongodb://localhost/?tlsCertificateKeyFile=" + file + "&tlsCertificateKeyFilePassword=";

        assertThat(Endpoint.of(uri + "sesame").showsCertificate()).isTrue();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Endpoint.of(uri + "guess"))
                .withMessageContainingAll("tlsCertificateKeyFile", "traditional.pem", "needs its password");
    }
}
