package dev.oidproxy.audit.log;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Deletes the oldest log files of a directory, whichever process wrote them, but never one that is being written. */
final class Retention {
    /** @param forms of one file: the packed one, and the plain one with the same lines or with those of a spool */
    private record Old(ProcessFiles process, int number, List<Path> forms, long size, Instant written) {
        Old with(Old other) {
            List<Path> both =
                    Stream.concat(forms.stream(), other.forms.stream()).toList();
            return new Old(process, number, both, size + other.size, Collections.max(List.of(written, other.written)));
        }

        void delete() throws IOException {
            for (Path form : forms) {
                Files.delete(form);
            }
        }
    }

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
                    prune(old);
                    processes.add(process);
                    total -= old.size();
                } else if (!old.process().isRunning()) {
                    deleteLast(old);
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
    private static void prune(Old file) throws IOException {
        try {
            file.process().markPruned(file.number());
        } finally {
            file.delete();
        }
        Files.deleteIfExists(file.process().prunedMark(file.number() - 1));
    }

    private static void deleteLast(Old file) throws IOException {
        file.delete();
        Files.deleteIfExists(file.process().prunedMark(file.number() - 1));
        file.process().deleteSpool();
        Files.deleteIfExists(file.process().lockFile());
    }

    private static List<List<Old>> list(Path directory) throws IOException {
        Map<ProcessFiles, Map<Integer, Old>> processes = new HashMap<>();
        for (ProcessFiles.Member file : ProcessFiles.members(directory)) {
            BasicFileAttributes about = Files.readAttributes(file.path(), BasicFileAttributes.class);
            Instant written = about.lastModifiedTime().toInstant();
            Old old = new Old(file.process(), file.number(), List.of(file.path()), about.size(), written);
            processes
                    .computeIfAbsent(file.process(), process -> new TreeMap<>())
                    .merge(file.number(), old, Old::with);
        }
        return processes.values().stream()
                .<List<Old>>map(olds -> new ArrayList<>(olds.values()))
                .toList();
    }
}
