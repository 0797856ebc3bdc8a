package dev.oidproxy.cli;

import static dev.oidproxy.lab.server.KeyForms.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.config.internal.Pem;
import dev.oidproxy.lab.server.KeyForms.Encryption;
import dev.oidproxy.lab.server.KeyForms.Form;
import dev.oidproxy.lab.server.KeyForms.Identity;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The jar holds only a part of BouncyCastle, so each form of key is read here with the jar's classes alone. */
class PackagedKeysIT {
    private static URLClassLoader jar;

    @TempDir
    Path directory;

    @BeforeAll
    static void openJar() throws IOException {
        URL[] packaged = {Path.of("target/oidproxy.jar").toUri().toURL()};
        jar = new URLClassLoader(packaged, ClassLoader.getPlatformClassLoader());
    }

    @AfterAll
    static void closeJar() throws IOException {
        jar.close();
    }

    private PrivateKey read(String contents, String password) throws Exception {
        Path file = Files.writeString(directory.resolve("own.pem"), contents);
        Class<?> type = jar.loadClass(Pem.class.getName());
        Object pem = type.getConstructor(String.class, Path.class).newInstance("key", file);
        return (PrivateKey) type.getMethod("key", String.class).invoke(pem, password);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC", "DSA", "Ed25519", "Ed448"})
    void eachKindOfKeyIsReadInEachForm(String algorithm) throws Exception {
        Identity identity = Identity.create(algorithm);
        for (Form form : Form.values()) {
            if (algorithm.startsWith("Ed") && form.name().endsWith("TRADITIONAL")) {
                continue;
            }
            PrivateKey key = read(identity.certificate() + form.write(identity.key()), PASSWORD);

            assertThat(key.getAlgorithm()).as(form.name()).isEqualTo(algorithm.startsWith("Ed") ? "EdDSA" : algorithm);
        }
    }

    @ParameterizedTest
    @MethodSource("dev.oidproxy.lab.server.KeyForms#encryptions")
    void eachEncryptionOpensWithItsPasswordAndNoOther(Encryption encryption) throws Exception {
        Identity identity = Identity.create("EC");
        String contents = identity.certificate() + encryption.write(identity.key());

        assertThat(identity.key()).isEqualTo(read(contents, PASSWORD));
        for (String wrong : new String[] {"guess", ""}) {
            assertThatThrownBy(() -> read(contents, wrong))
                    .cause()
                    .hasMessageContainingAll("own.pem", "needs its password");
        }
    }
}
