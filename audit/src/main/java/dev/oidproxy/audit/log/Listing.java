package dev.oidproxy.audit.log;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The files under one path that look like logs: those to read, and the others with the reason. */
final class Listing extends SimpleFileVisitor<Path> {
    private static final int READ_DEPTH = 3;

    /** Files down to here are at least named. */
    private static final int SEARCH_DEPTH = 10;

    final Map<Path, LogInput> inputs = new TreeMap<>();
    final Map<Path, String> unread = new TreeMap<>();

    private final Path given;
    private int depth;

    private Listing(Path given) {
        this.given = given;
    }

    static Listing of(Path given) throws IOException {
        Listing listing = new Listing(given);
        if (given.equals(LogInput.STANDARD_INPUT)) {
            listing.inputs.put(given, new LogInput(given, false));
        } else {
            Files.walkFileTree(given, Set.of(FileVisitOption.FOLLOW_LINKS), SEARCH_DEPTH, listing);
        }
        return listing;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes about) {
        depth++;
        return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult postVisitDirectory(Path directory, IOException failure) throws IOException {
        depth--;
        return super.postVisitDirectory(directory, failure);
    }

    @Override
    public FileVisitResult visitFile(Path path, BasicFileAttributes about) {
        if (path.equals(given)) {
            inputs.put(path, new LogInput(path, about.isRegularFile()));
        } else if (LogInput.hasNameOfLog(path)) {
            if (depth > READ_DEPTH) {
                unread.put(path, "it is more than " + READ_DEPTH + " levels deep; name its directory");
            } else if (about.isRegularFile()) {
                inputs.put(path, new LogInput(path, true));
            } else {
                unread.put(path, about.isSymbolicLink() ? "it is a link to nothing" : "it is not a regular file");
            }
        }
        return FileVisitResult.CONTINUE;
    }

    /** A running proxy may prune a file meanwhile, and the top of a volume has a directory for root alone. */
    @Override
    public FileVisitResult visitFileFailed(Path path, IOException failure) throws IOException {
        if (path.equals(given)) {
            throw failure;
        }
        boolean nothingLost = failure instanceof NoSuchFileException || failure instanceof FileSystemLoopException;
        if (!nothingLost && !path.endsWith("lost+found")) {
            unread.put(path, FileSurvey.reason(failure));
        }
        return FileVisitResult.CONTINUE;
    }
}
