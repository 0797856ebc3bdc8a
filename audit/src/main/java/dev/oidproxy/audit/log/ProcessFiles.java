package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files of one proxy process. No two processes share a stem, so they can share a directory.
 *
 * <pre>
 * STEM-000007.jsonl   a log file
 * STEM-000006.pruned  empty; retention deleted the files up to this number
 * STEM.packing        a packed file that is not yet whole
 * STEM.spool          a link to its {@link Spool}
 * STEM.lock           locked while the proxy runs
 * </pre>
 */
record ProcessFiles(Path directory, String stem) {
    private static final String STEM = "(audit-[0-9]{8}T[0-9]{6}Z-[\\w.-]*)";
    private static final Pattern NAME = Pattern.compile(STEM + "-([0-9]{6,9})\\.jsonl(\\.gz|\\.zst)?");
    private static final Pattern DRAFT = Pattern.compile(STEM + "\\.packing");
    private static final Pattern SPOOL = Pattern.compile(STEM + "\\.spool");

    /** Locks that this process holds. It must not open one to test it: closing any handle would release the lock. */
    private static final Set<Path> HELD = new HashSet<>();

    /** A log file that has the name that the proxy gave it, packed or not. */
    record Member(ProcessFiles process, int number, Path path) {}

    static ProcessFiles create(Path directory, Event.Start start) throws IOException {
        String time = Micros.instant(start.time())
                .truncatedTo(ChronoUnit.SECONDS)
                .toString()
                .replaceAll("[-:]", "");
        ProcessFiles files = new ProcessFiles(
                directory, "audit-" + time + "-" + start.proxy().replaceAll("[^\\w.-]", "_"));
        files.createDirectory();
        return files;
    }

    void createDirectory() throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory, permissions(directory, "rwx------"));
        }
    }

    static Optional<ProcessFiles> ownerOfDraft(Path file) {
        return ownerOf(file, DRAFT);
    }

    static Optional<ProcessFiles> ownerOfSpool(Path file) {
        return ownerOf(file, SPOOL);
    }

    private static Optional<ProcessFiles> ownerOf(Path file, Pattern kind) {
        Matcher name = kind.matcher(String.valueOf(file.getFileName()));
        return name.matches()
                ? Optional.of(new ProcessFiles(file.toAbsolutePath().resolveSibling(""), name.group(1)))
                : Optional.empty();
    }

    Path createDraft() throws IOException {
        Path draft = directory.resolve(stem + ".packing");
        Files.deleteIfExists(draft);
        return Files.createFile(draft, permissions(directory, "rw-------"));
    }

    static Optional<Member> member(Path file) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        if (!name.matches()) {
            return Optional.empty();
        }
        ProcessFiles process = new ProcessFiles(file.toAbsolutePath().resolveSibling(""), name.group(1));
        return Optional.of(new Member(process, Integer.parseInt(name.group(2)), file));
    }

    /** Of all processes, in no order. */
    static List<Member> members(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.flatMap(file -> member(file).stream()).toList();
        }
    }

    boolean isNamedAfter(String proxy) {
        return stem.endsWith("-" + proxy);
    }

    Path createLog(int number) throws IOException {
        return Files.createFile(log(number), permissions(directory, "rw-------"));
    }

    Path log(int number) {
        return numbered(number, "jsonl");
    }

    /** In order, packed or not. */
    List<Member> logsFrom(int number) throws IOException {
        return members(directory).stream()
                .filter(file -> file.process().stem().equals(stem) && file.number() >= number)
                .sorted(Comparator.comparingInt(Member::number))
                .toList();
    }

    Path spoolLink() {
        return directory.resolve(stem + ".spool");
    }

    /** The link goes first, since one that leads to nothing tells of a loss. Only its own spool is deleted through it. */
    void deleteSpool() throws IOException {
        Spooled spooled = Spooled.of(this);
        Path target = spooled != null && spooled.atHome() ? spoolLink().toRealPath() : spoolLink();
        Files.deleteIfExists(spoolLink());
        Files.deleteIfExists(target);
    }

    /** Another proxy that prunes this directory may have made the mark already. */
    void markPruned(int number) throws IOException {
        Files.newByteChannel(
                        prunedMark(number),
                        Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                        permissions(directory, "rw-------"))
                .close();
    }

    Path prunedMark(int number) {
        return numbered(number, "pruned");
    }

    /** Whether it was retention that deleted the file of that number. */
    boolean isPruned(int number) throws IOException {
        Pattern mark = Pattern.compile(Pattern.quote(stem) + "-([0-9]{6,9})\\.pruned");
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> mark.matcher(String.valueOf(file.getFileName())))
                    .anyMatch(name -> name.matches() && Integer.parseInt(name.group(1)) >= number);
        }
    }

    Path lockFile() {
        return directory.resolve(stem + ".lock");
    }

    /** Marks the process as alive until the result is closed or it dies. */
    Closeable lock() throws IOException {
        synchronized (HELD) {
            Path file = Files.createFile(lockFile(), permissions(directory, "rw-------"))
                    .toRealPath();
            FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE);
            try {
                channel.lock();
            } catch (IOException e) {
                channel.close();
                throw e;
            }
            HELD.add(file);
            return () -> {
                synchronized (HELD) {
                    HELD.remove(file);
                    channel.close();
                    Files.deleteIfExists(file);
                }
            };
        }
    }

    boolean isRunning() throws IOException {
        synchronized (HELD) {
            try {
                Path file = lockFile().toRealPath();
                if (HELD.contains(file)) {
                    return true;
                }
                try (FileChannel channel = FileChannel.open(file)) {
                    return channel.tryLock(0, Long.MAX_VALUE, true) == null;
                }
            } catch (NoSuchFileException e) {
                return false;
            }
        }
    }

    /** Makes the names of new files survive a power cut. Windows has no such call, and needs none. */
    void syncDirectory() throws IOException {
        if (isPosix(directory)) {
            try (FileChannel channel = FileChannel.open(directory)) {
                channel.force(true);
            }
        }
    }

    private Path numbered(int number, String extension) {
        return directory.resolve(String.format(Locale.ROOT, "%s-%06d.%s", stem, number, extension));
    }

    private static FileAttribute<?>[] permissions(Path path, String permissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    private static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
