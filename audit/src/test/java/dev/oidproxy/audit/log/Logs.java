package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a reader finds in some logs, and ways to write and harm them. */
record Logs(List<Entry> entries, List<Damage> damage) {
    static final long LARGE = 1 << 30;

    static Logs read(Path... paths) throws IOException {
        Logs logs = new Logs(new ArrayList<>(), new ArrayList<>());
        LogReader.read(List.of(paths), logs.entries::add, logs.damage::add, fraction -> {});
        return logs;
    }

    static AuditLog open(Path directory, String proxy, long fileSize) throws IOException {
        return AuditLog.open(new AuditLog.Options(directory, fileSize, null, null), Events.start(proxy), Events.CLOCK);
    }

    /** A whole run with the inserts 1 to {@code count}; gives its files. */
    static List<Path> write(Path directory, long fileSize, int count) throws IOException {
        try (AuditLog log = open(directory, "a", fileSize)) {
            IntStream.rangeClosed(1, count).mapToObj(Events::insert).forEach(log::append);
        }
        return files(directory);
    }

    static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".jsonl"))
                    .sorted()
                    .toList();
        }
    }

    static void edit(Path file, Consumer<List<String>> change) throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(file));
        change.accept(lines);
        Files.write(file, lines);
    }

    List<Event> events() {
        return entries.stream().map(Entry::event).toList();
    }

    <T> List<T> only(Class<T> type) {
        return events().stream().filter(type::isInstance).map(type::cast).toList();
    }

    List<Event.Write> writes() {
        return only(Event.Write.class);
    }
}
