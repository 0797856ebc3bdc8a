package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class SealReportTest {
    private static final Path SAMPLES = Path.of("../audit/src/test/resources");
    private static final String NAME = "audit-20261012T011453Z-a1b2c3d4-000001.jsonl";
    private static final String OLD = SAMPLES.resolve("format-1").toString();
    private static final String SEALED = SAMPLES.resolve("format-1-sealed").toString();
    private static final String KEY = Path.of(SEALED, "public.pem").toString();

    @TempDir
    Path directory;

    private String edited(String from, String to) throws IOException {
        return Files.writeString(
                        directory.resolve(NAME),
                        Files.readString(Path.of(SEALED, NAME)).replaceFirst(from, to))
                .toString();
    }

    private String pem(String label, Key key) throws IOException {
        String body = Base64.getMimeEncoder().encodeToString(key.getEncoded());
        return Files.writeString(
                        Files.createTempFile(directory, "key", ".pem"),
                        "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n")
                .toString();
    }

    private static KeyPair pair(String algorithm) throws GeneralSecurityException {
        return KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    }

    private static String words(Invocation run) {
        return run.out().replaceAll("\\s+", " ");
    }

    @ParameterizedTest
    @CsvSource({"stored,failed", "4e00000a,4e00000b", "count\":3,count\":2", "app\":\"shop,app\":\"shoe"})
    void anEditIsAnErrorWithItsPlace(String from, String to) throws IOException {
        String log = edited(from, to);

        Invocation report = Invocation.of("report", log, "--format", "json", "--fail-on", "error", "--ns", "other.*");

        JsonNode finding = report.json().path("findings").path(0);
        assertThat(report.status()).isEqualTo(Exit.FOUND);
        assertThat(finding.path("kind").asString()).isEqualTo("log_altered");
        assertThat(finding.path("severity").asString()).isEqualTo("error");
        assertThat(finding.path("subject").asString()).isEqualTo(log + ", lines 3 to 19");
        assertThat(report.json().path("seals").path("altered").asLong()).isEqualTo(17);
    }

    @Test
    void exportAndTraceWarn() throws IOException {
        String log = edited("stored", "failed");
        String warning = "warning: " + log + ", lines 3 to 19: what stands here does not match its seal";
        assertThat(Invocation.of("export", log).err()).contains(warning);
        assertThat(Invocation.of("export", log, "--missed").err()).contains(warning);
        assertThat(Invocation.of("trace", "6acc348d0a1b2c3d4e00000a", log).err())
                .contains(warning);
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "json", "html"})
    void everyFormSaysWhatTheSealsShow(String format) {
        assertThat(words(Invocation.of("report", OLD, "--format", format)))
                .contains("Of 17 lines: 0 sealed, 17 unsealed.", "logs of release 9894f86 have no seals");
        assertThat(words(Invocation.of("report", SEALED, "--format", format)))
                .contains("19 sealed, 0 unsealed.", "only accidents and careless edits", "give --public-key");
        assertThat(words(Invocation.of("report", SEALED, "--format", format, "--public-key", KEY)))
                .contains("have good signatures", "cannot show");
    }

    @Test
    void withAKeyAnAlteredLogFailsUnasked() throws Exception {
        String other = pem("PUBLIC KEY", pair("Ed25519").getPublic());
        assertThat(Invocation.of("report", SEALED, "--public-key", KEY).status())
                .isEqualTo(Exit.OK);
        assertThat(Invocation.of("report", SEALED, "--public-key", other, "--public-key", KEY)
                        .status())
                .isEqualTo(Exit.OK);

        for (Invocation report : new Invocation[] {
            Invocation.of("report", OLD, "--public-key", KEY),
            Invocation.of("report", edited("stored", "failed"), "--public-key", KEY),
            Invocation.of("report", SEALED, "--public-key", other)
        }) {
            assertThat(report.status()).isEqualTo(Exit.FOUND);
            assertThat(report.out()).contains("ERROR log_altered");
        }
    }

    @Test
    void aKeyThatCannotServeIsExplained() throws Exception {
        KeyPair right = pair("Ed25519");
        KeyPair curve = pair("EC");
        String missing = directory.resolve("none.pem").toString();
        String text = Files.writeString(directory.resolve("text"), "hello").toString();

        assertRefused(report(pem("PRIVATE KEY", right.getPrivate())), "holds a private key", "-pubout");
        assertRefused(report(pem("PUBLIC KEY", curve.getPublic())), "not an Ed25519 key");
        assertRefused(report(text), "no public key");
        assertRefused(report(missing), "none.pem", "missing");
        assertRefused(Invocation.of("report", "--ids", text, "--public-key", KEY), "has no seals");

        assertRefused(serve(pem("PUBLIC KEY", right.getPublic())), "holds a public key");
        assertRefused(serve(pem("PRIVATE KEY", curve.getPrivate())), "not an Ed25519 key", "genpkey");
        assertRefused(serve(pem("ENCRYPTED PRIVATE KEY", right.getPrivate())), "encrypted");
        assertRefused(serve(text), "no private key");
        assertRefused(serve(missing), "audit-signing-key", "missing");
        assertThat(directory.resolve("log")).doesNotExist();
    }

    private static Invocation report(String key) {
        return Invocation.of("report", SEALED, "--public-key", key);
    }

    private Invocation serve(String key) {
        String log = directory.resolve("log").toString();
        return Invocation.of("serve", "--listen", "127.0.0.1:0", "--audit-dir", log, "--audit-signing-key", key);
    }

    private static void assertRefused(Invocation run, String... cause) {
        assertThat(run.status()).as(run.err()).isEqualTo(Exit.USAGE);
        assertThat(run.err()).contains(cause).hasLineCount(1);
    }
}
