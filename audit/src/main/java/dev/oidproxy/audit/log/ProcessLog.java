package dev.oidproxy.audit.log;

import dev.oidproxy.audit.log.LineDecoder.Line;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * The files that one process of a proxy left, in order. They are told by their contents, so they may have been renamed.
 *
 * @param running whether the proxy was alive when the files were listed
 */
record ProcessLog(String proxy, List<File> files, boolean running) {
    private static final int MAX_DEPTH = 3;

    /** A file with so many bad lines before a good one is taken for something else. */
    private static final int MAX_BAD_START = 100;

    record File(Path path, long size, Line first) {}

    long began() {
        return files.get(0).first().time();
    }

    /** In the order in which they began. */
    static List<ProcessLog> find(List<Path> paths, Consumer<Damage> damage) throws IOException {
        Map<String, TreeMap<Long, File>> byProxy = new TreeMap<>();
        LineDecoder decoder = new LineDecoder();
        for (Path given : paths) {
            boolean found = false;
            for (Path path : candidates(given)) {
                Optional<File> file = identify(path, decoder, damage);
                found |= file.isPresent() || ProcessFiles.member(path).isPresent();
                file.ifPresent(it -> byProxy.computeIfAbsent(it.first().proxy(), proxy -> new TreeMap<>())
                        .merge(it.first().number(), it, ProcessLog::fullerCopy));
            }
            if (!found) {
                throw new IOException(
                        given + " holds no audit log; name the directory that the proxy was given as --audit-dir");
            }
        }
        List<ProcessLog> processes = new ArrayList<>();
        for (Map.Entry<String, TreeMap<Long, File>> process : byProxy.entrySet()) {
            Optional<ProcessFiles.Member> last = ProcessFiles.member(
                    process.getValue().lastEntry().getValue().path());
            boolean running = last.isPresent() && last.get().process().isRunning();
            processes.add(new ProcessLog(
                    process.getKey(), List.copyOf(process.getValue().values()), running));
        }
        processes.sort(Comparator.comparingLong(ProcessLog::began));
        return processes;
    }

    private static Set<Path> candidates(Path given) throws IOException {
        Set<Path> found = new TreeSet<>();
        Files.walkFileTree(given, Set.of(FileVisitOption.FOLLOW_LINKS), MAX_DEPTH, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path path, BasicFileAttributes about) {
                if (about.isRegularFile()
                        && (path.equals(given) || path.toString().matches(".*\\.jsonl(\\.gz)?"))) {
                    found.add(path);
                }
                return FileVisitResult.CONTINUE;
            }

            /** A running proxy may prune a file meanwhile, and the top of a volume has a directory for root alone. */
            @Override
            public FileVisitResult visitFileFailed(Path path, IOException failure) throws IOException {
                if (path.equals(given) || !(failure instanceof NoSuchFileException || path.endsWith("lost+found"))) {
                    throw failure;
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return found;
    }

    private static Optional<File> identify(Path path, LineDecoder decoder, Consumer<Damage> damage) throws IOException {
        boolean ours = ProcessFiles.member(path).isPresent();
        try (FileCursor cursor = new FileCursor(path, decoder)) {
            Line first = cursor.next(ours ? Long.MAX_VALUE : MAX_BAD_START);
            if (first != null) {
                return Optional.of(new File(path, Files.size(path), first));
            }
            if (ours && cursor.badLines() > 0) {
                damage.accept(new Damage(Damage.Kind.BAD_LINES, "unknown", 0, cursor.badLines(), cursor.firstFault()));
            }
            return Optional.empty();
        } catch (NoSuchFileException prunedMeanwhile) {
            return Optional.empty();
        }
    }

    /** A file counts once, although it was named twice, was copied, or is being gzipped. */
    private static File fullerCopy(File one, File other) {
        Comparator<File> fuller = Comparator.<File, Boolean>comparing(file -> !FileCursor.isGzipped(file.path()))
                .thenComparingLong(File::size);
        return fuller.compare(one, other) >= 0 ? one : other;
    }
}
