package dev.oidproxy.proxy.internal.fleet;

import dev.oidproxy.sources.internal.DatabaseUri;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The connection string of the store, with the password of a file put in. */
final class StoreAddress {
    private static final Pattern USER_ALONE = Pattern.compile("(?i)(mongodb(?:\\+srv)?://[^:@/]+)(@.*)");

    private StoreAddress() {}

    /** @throws IllegalArgumentException with a sentence for the user */
    static DatabaseUri of(String text, @Nullable Path passwordFile) {
        return DatabaseUri.parseCompleted(text, uri -> passwordFile == null ? uri : withPassword(uri, passwordFile));
    }

    private static String withPassword(String uri, Path passwordFile) {
        Matcher parts = USER_ALONE.matcher(uri);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "with a password file, the connection string needs a user and no password before its hosts");
        }
        String escaped = URLEncoder.encode(passwordIn(passwordFile), StandardCharsets.UTF_8);
        return parts.group(1) + ":" + escaped.replace("+", "%20") + parts.group(2);
    }

    private static String passwordIn(Path file) {
        List<String> lines;
        try (InputStream in = Files.newInputStream(file)) {
            lines = new String(in.readNBytes(4096), StandardCharsets.UTF_8)
                    .replaceFirst("^\uFEFF", "")
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
        } catch (IOException e) {
            String cause = Files.exists(file) ? "this user may not read it, or it is no file" : "it does not exist";
            throw new IllegalArgumentException("cannot read the password file " + file + ": " + cause, e);
        }
        if (lines.size() != 1 || lines.get(0).indexOf('\0') >= 0) {
            throw new IllegalArgumentException(
                    "the password file " + file + " must hold the password alone, on one line of UTF-8");
        }
        return lines.get(0);
    }
}
