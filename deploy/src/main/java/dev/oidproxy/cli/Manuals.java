package dev.oidproxy.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.NullMarked;

/** The build runs this with a directory and the version. It shares the commands' package, since they are not public. */
@NullMarked
final class Manuals {
    private Manuals() {}

    public static void main(String[] args) throws IOException {
        Path directory = Files.createDirectories(Path.of(args[0]));
        try (OutputStream page = new GZIPOutputStream(Files.newOutputStream(directory.resolve("oidproxy.1.gz")))) {
            page.write(ManPage.of(Main.commandLine(), args[1]).getBytes(StandardCharsets.UTF_8));
        }
        Files.writeString(directory.resolve("oidproxy.bash"), Completion.of(Main.commandLine()));
    }
}
