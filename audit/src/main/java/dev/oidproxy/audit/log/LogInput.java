package dev.oidproxy.audit.log;

import dev.oidproxy.audit.internal.Packing;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.input.CloseShieldInputStream;

/**
 * A file or a pipe that may hold records, and what its name says.
 *
 * @param path {@code -} is standard input
 * @param regular whether it can be read twice
 */
record LogInput(Path path, boolean regular) {
    static final Path STANDARD_INPUT = Path.of("-");

    private static final Pattern OWN_NAME = Pattern.compile("audit-[0-9]{8}T[0-9]{6}Z-[\\w.]*-[0-9]{6,9}");
    private static final Pattern JSON_LINES = Pattern.compile("\\.jsonl\\b");
    private static final List<String> PACKED = List.of(".zst", ".gz");

    /** Whatever logrotate or a packer has added to it. */
    static boolean hasNameOfLog(Path path) {
        String name = String.valueOf(path.getFileName());
        return JSON_LINES.matcher(name).find() || (OWN_NAME.matcher(name).lookingAt() && !name.endsWith(".pruned"));
    }

    String name() {
        return path.equals(STANDARD_INPUT) ? "standard input" : path.toString();
    }

    /** Unpacked. A file that was packed since it was listed is followed. */
    InputStream open() throws IOException {
        if (!regular) {
            boolean standard = path.equals(STANDARD_INPUT);
            return Packing.unpack(standard ? CloseShieldInputStream.wrap(System.in) : new FileInputStream(name()));
        }
        try {
            return Packing.unpack(Files.newInputStream(path));
        } catch (NoSuchFileException gone) {
            for (String suffix : PACKED) {
                if (Files.exists(Path.of(path + suffix))) {
                    return Packing.unpack(Files.newInputStream(Path.of(path + suffix)));
                }
            }
            throw gone;
        }
    }

    /** The file of a proxy that this is, or is a rotated or packed copy of. */
    Optional<ProcessFiles.Member> member() {
        String name = String.valueOf(path.getFileName());
        Matcher extension = JSON_LINES.matcher(name);
        return ProcessFiles.member(extension.find() ? path.resolveSibling(name.substring(0, extension.end())) : path);
    }

    /** The same for a file and its packed copy, and for all that bear the name which a proxy gave to one file. */
    String original() {
        return member().map(member -> String.valueOf(member.path().getFileName()))
                .orElseGet(() -> name().replaceFirst("\\.(gz|zst)$", ""));
    }

    /** The name that it had before logrotate moved it, if it did. */
    String unrotated() {
        return original().replaceFirst("(\\.jsonl)[.-][0-9-]+$", "$1");
    }

    /** In microseconds since 1970, or 0 if unknown. */
    long modified() {
        return TimeUnit.MILLISECONDS.toMicros(path.toFile().lastModified());
    }
}
