package dev.oidproxy.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What two proxies of release 9894f86 wrote in front of a real server. The README beside it has the traffic. */
final class ReleasedLog {
    static final Path DIRECTORY = Path.of("src/test/resources/release-9894f86/log");

    /** As that release exported it. */
    static final Path EXPORT = DIRECTORY.resolveSibling("export.jsonl");

    /** The documents that were in the database and never reached the poller. */
    static final List<String> LOST = List.of(
            "6b2f8b090b0b0b0b0b000001",
            "6b2f8b0a0b0b0b0b0b000002",
            "6b2f8b0a0b0b0b0b0b000003",
            "6b2f8b0a0b0b0b0b0b000004",
            "6b2f8b0b0b0b0b0b0b000005",
            "6b2f8b0b0b0b0b0b0b000006",
            "6b2f8b0c0b0b0b0b0b000007",
            "6b2f8b0c0b0b0b0b0b000008",
            "6b2f8b0c0b0b0b0b0b000009",
            "6b2f8b0d0b0b0b0b0b00000a");

    private ReleasedLog() {}

    /** Gives the three files of the writers' proxy, then the two of the poller's. */
    static List<Path> copyTo(Path directory) throws IOException {
        List<Path> copies = new ArrayList<>();
        try (Stream<Path> files = Files.list(DIRECTORY)) {
            for (Path file : files.sorted().toList()) {
                copies.add(Files.copy(file, directory.resolve(file.getFileName())));
            }
        }
        return copies;
    }
}
