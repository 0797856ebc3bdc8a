package dev.oidproxy.audit.log;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** Deletes the oldest log files of a directory, whichever process wrote them, but never one that is being written. */
final class Retention {
    private record Old(ProcessFiles.Member file, long size, Instant written) {}

    private Retention() {}

    static void apply(AuditLog.Options options, Instant now) throws IOException {
        if (options.retainSize() == null && options.retainAge() == null) {
            return;
        }
        long most = options.retainSize() == null ? Long.MAX_VALUE : options.retainSize();
        Instant oldest = options.retainAge() == null ? Instant.MIN : now.minus(options.retainAge());
        // A process loses its files from the front only, so that what is left of it has no holes.
        PriorityQueue<List<Old>> processes = new PriorityQueue<>(
                Comparator.comparing(process -> process.get(0).written()));
        try {
            processes.addAll(list(options.directory()));
            long total = processes.stream()
                    .flatMap(List::stream)
                    .mapToLong(Old::size)
                    .sum();
            while (!processes.isEmpty()) {
                List<Old> process = processes.remove();
                Old old = process.remove(0);
                if (total <= most && !old.written().isBefore(oldest)) {
                    return;
                }
                if (!process.isEmpty()) {
                    prune(old.file());
                    processes.add(process);
                    total -= old.size();
                } else if (!old.file().process().isRunning()) {
                    deleteLast(old.file());
                    total -= old.size();
                }
            }
        } catch (NoSuchFileException e) {
            // Another proxy is pruning this directory right now; the next round sees what it left.
            return;
        }
    }

    /**
     * The file is unlinked, never emptied, since a reader or a backup may still hold it. It goes even if a full disk
     * has no room for its mark; the next mark covers it.
     */
    private static void prune(ProcessFiles.Member file) throws IOException {
        try {
            file.process().markPruned(file.number());
        } finally {
            Files.delete(file.path());
        }
        Files.deleteIfExists(file.process().prunedMark(file.number() - 1));
    }

    private static void deleteLast(ProcessFiles.Member file) throws IOException {
        Files.delete(file.path());
        Files.deleteIfExists(file.process().prunedMark(file.number() - 1));
        file.process().deleteSpool();
        Files.deleteIfExists(file.process().lockFile());
    }

    private static List<List<Old>> list(Path directory) throws IOException {
        List<ProcessFiles.Member> files;
        try (Stream<Path> paths = Files.list(directory)) {
            files = paths.flatMap(path -> ProcessFiles.member(path).stream())
                    .sorted(Comparator.comparingInt(ProcessFiles.Member::number))
                    .toList();
        }
        Map<ProcessFiles, List<Old>> processes = new HashMap<>();
        for (ProcessFiles.Member file : files) {
            BasicFileAttributes about = Files.readAttributes(file.path(), BasicFileAttributes.class);
            processes
                    .computeIfAbsent(file.process(), process -> new ArrayList<>())
                    .add(new Old(file, about.size(), about.lastModifiedTime().toInstant()));
        }
        return List.copyOf(processes.values());
    }
}
