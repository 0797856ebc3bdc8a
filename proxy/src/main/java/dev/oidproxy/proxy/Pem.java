package dev.oidproxy.proxy;

import dev.oidproxy.config.SettingsException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The text of a PEM file. Like mongod and unlike Netty, it puts up with a byte-order mark and a needless password. */
final class Pem {
    private static final int MAX_BYTES = 1 << 20;

    private final String text;

    private Pem(String text) {
        this.text = text;
    }

    /** A failure to read or parse the file is reported under the name of its setting. */
    static <T> T use(String setting, Path file, Function<Pem, T> parser) {
        String failure = "cannot use " + setting + " " + file + ": ";
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES);
            if (in.read() >= 0) {
                throw new SettingsException(failure + "it is larger than 1 MB, so it is hardly a PEM file");
            }
            return parser.apply(new Pem(new String(bytes, StandardCharsets.UTF_8).replace("\uFEFF", "")));
        } catch (IOException e) {
            throw new SettingsException(failure + "it is missing or may not be read");
        } catch (IllegalArgumentException e) {
            String lacking = String.valueOf(e.getMessage()).contains("private key")
                    ? "key that can be read. The certificate and its key share this file, and an encrypted key needs its password."
                    : "certificate in PEM form";
            throw new SettingsException(failure + "it holds no " + lacking);
        }
    }

    InputStream open() {
        return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    }

    /** The password if the key is encrypted, else null. */
    @Nullable
    String needs(@Nullable String password) {
        return text.contains("ENCRYPTED") ? password : null;
    }
}
