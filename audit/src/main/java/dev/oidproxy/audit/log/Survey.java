package dev.oidproxy.audit.log;

import dev.oidproxy.audit.internal.Packing;
import dev.oidproxy.audit.internal.Threads;
import dev.oidproxy.audit.log.Damage.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which processes' lines the files hold, and which files give nothing. It goes by contents, since files may
 * have been renamed, copied, joined or mixed.
 */
final class Survey {
    private static final int MAX_PROCESSES = 100_000;

    /** A proxy writes the first line of a file right after it has made it. */
    private static final long FIRST_LINE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final LineSorter sorter;
    private final @Nullable Skim skim;
    private final ExecutorService threads =
            Threads.pool("oidproxy-log-survey", Runtime.getRuntime().availableProcessors());
    private final Map<String, ProcessLog> processes = new ConcurrentHashMap<>();
    private final Map<ProcessFiles, Boolean> running = new HashMap<>();
    private final Map<ProcessFiles, Spooled> spools = new HashMap<>();
    private final Map<Path, FileSurvey> files = new LinkedHashMap<>();
    private final List<Damage> damage = new ArrayList<>();

    /**
     * @param processes in the order in which they began
     * @param damage of the files that belong to no process
     */
    record Result(List<ProcessLog> processes, List<Damage> damage) {}

    private record Pass(FileSurvey file, Future<?> done) {}

    private Survey(LineSorter sorter, @Nullable Skim skim) {
        this.sorter = sorter;
        this.skim = skim;
    }

    /** @param skim is shown every line */
    static Result of(List<Path> paths, LineSorter sorter, @Nullable Skim skim) throws IOException {
        Survey survey = new Survey(sorter, skim);
        try {
            return survey.run(paths);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } finally {
            survey.threads.shutdownNow();
        }
    }

    private Result run(List<Path> paths) throws IOException {
        Map<Path, Damage> unread = new LinkedHashMap<>();
        for (Path given : paths) {
            Listing listing = Listing.of(given);
            if (!survey(listing) && listing.unread.isEmpty()) {
                throw new IOException(new LogInput(given, false).name()
                        + " holds no audit log; name the directory that the proxy was given as --audit-dir");
            }
            listing.unread.forEach((path, why) -> unread.put(identity(path), unread(new LogInput(path, false), why)));
        }
        unread.keySet().removeAll(files.keySet());
        damage.addAll(unread.values());
        sorter.finish();
        judgeFiles();
        if (processes.isEmpty() && !damage.isEmpty() && damage.stream().allMatch(it -> it.kind() == Kind.UNREAD_FILE)) {
            throw new IOException(
                    damage.get(0).detail()
                            + ". It holds no audit log that can be read; name the directory that the proxy was given as --audit-dir");
        }
        Comparator<ProcessLog> order = Comparator.comparingLong(ProcessLog::began);
        return new Result(
                processes.values().stream()
                        .sorted(order.thenComparing(ProcessLog::proxy))
                        .toList(),
                damage);
    }

    /** Whether any of it is a log, or looks like one. */
    private boolean survey(Listing listing) throws IOException {
        // Before any reading, or a proxy that stops meanwhile would seem to have been killed, and a record that
        // moves from its spool to its file would be seen in neither.
        for (LogInput input : listing.inputs.values()) {
            isRunning(input);
        }
        Map<Path, Pass> passes = new LinkedHashMap<>();
        for (LogInput input : listing.inputs.values()) {
            if (!files.containsKey(identity(input.path()))) {
                passes.computeIfAbsent(identity(input.path()), unused -> begin(input));
            }
        }
        for (Map.Entry<Path, Pass> pass : passes.entrySet()) {
            files.put(pass.getKey(), finish(pass.getValue()));
        }
        return listing.inputs.values().stream()
                .anyMatch(input -> !isSomethingElse(Objects.requireNonNull(files.get(identity(input.path())))));
    }

    private Pass begin(LogInput input) {
        FileSurvey file = new FileSurvey(input, this::process, sorter, skim);
        return new Pass(file, threads.submit(file::run));
    }

    private FileSurvey finish(Pass pass) throws IOException {
        FileSurvey file = pass.file();
        file.giveTurn();
        Threads.await(pass.done());
        if (isRunning(file.input)) {
            if (isEmpty(file)) {
                LockSupport.parkNanos(FIRST_LINE_NANOS);
                file = new FileSurvey(file.input, this::process, sorter, skim);
                file.giveTurn();
                file.run();
            }
            if (file.owner != null) {
                file.owner.markRunning();
            }
        }
        ProcessLog owner = file.owner;
        if (owner != null) {
            file.input
                    .member()
                    .map(ProcessFiles.Member::process)
                    .filter(process -> process.isNamedAfter(owner.proxy()))
                    .map(spools::get)
                    .ifPresent(owner::continueWith);
        }
        file.finish();
        return file;
    }

    private ProcessLog process(String proxy) {
        if (processes.size() > MAX_PROCESSES) {
            throw new UncheckedIOException(
                    new IOException("the log has over " + MAX_PROCESSES + " proxy processes; read a part at a time"));
        }
        return processes.computeIfAbsent(proxy, ProcessLog::new);
    }

    private boolean isRunning(LogInput input) throws IOException {
        ProcessFiles process = input.member().map(ProcessFiles.Member::process).orElse(null);
        if (process != null && !running.containsKey(process)) {
            running.put(process, process.isRunning());
            readSpool(process);
        }
        return process != null && running.getOrDefault(process, false);
    }

    private void readSpool(ProcessFiles process) {
        Spooled spooled = Spooled.of(process);
        if (spooled != null) {
            spools.put(process, spooled);
            if (skim != null) {
                skim.see(spooled);
            }
        }
    }

    /** A file is not missed if a sound copy was read, as while it is being packed, or after logrotate has moved it. */
    private void judgeFiles() {
        Set<String> sound = new HashSet<>();
        Set<String> rotated = new HashSet<>();
        for (FileSurvey file : files.values()) {
            if (file.owner != null && file.failure == null) {
                sound.add(file.input.original());
                rotated.add(file.input.unrotated());
            }
        }
        for (FileSurvey file : files.values()) {
            String original = file.input.original();
            if (!isSomethingElse(file)) {
                judge(file, sound.contains(original) || (isEmpty(file) && rotated.contains(original)));
            }
        }
    }

    private void judge(FileSurvey file, boolean hasCopy) {
        LogInput input = file.input;
        IOException failure = file.failure;
        boolean prunedMeanwhile = failure instanceof NoSuchFileException;
        boolean failed = !prunedMeanwhile && (!hasCopy || failure instanceof Packing.Unknown);
        ProcessLog owner = file.owner;
        if (owner != null) {
            file.bad.files().forEach(owner.badLines()::add);
            if (failure != null && failed) {
                owner.badLines().add(input, file.reached, FileSurvey.reason(failure));
            }
        } else if (failure != null) {
            if (failed) {
                damage.add(unread(input, FileSurvey.reason(failure)));
            }
        } else if (isEmpty(file)) {
            if (!hasCopy) {
                damage.add(Damage.ofFile(Kind.EMPTY_FILE, input, 1, input.name() + " is empty: what it held is lost"));
            }
        } else if (!hasCopy || !file.tornAtOnce) {
            file.bad.files().forEach(bad -> damage.add(withoutRecords(bad)));
        }
    }

    private static Damage withoutRecords(BadLines.InFile bad) {
        return bad.input().member().isPresent()
                ? Damage.ofFile(Kind.BAD_LINES, bad.input(), bad.count(), bad.detail())
                : unread(bad.input(), "no line is a record as the proxy writes them, with no envelope");
    }

    private static Damage unread(LogInput input, String reason) {
        return Damage.ofFile(Kind.UNREAD_FILE, input, 1, input.name() + " was not read: " + reason);
    }

    private static boolean isEmpty(FileSurvey file) {
        return file.owner == null && file.failure == null && file.bad.files().isEmpty();
    }

    /** An export that lies beside the log, say, or an empty pipe. */
    private static boolean isSomethingElse(FileSurvey file) {
        if (file.owner != null || file.failure != null || file.input.member().isPresent()) {
            return false;
        }
        return !LogInput.hasNameOfLog(file.input.path()) ? file.foreign : file.foreign && !isEmpty(file);
    }

    private static Path identity(Path path) {
        return path.toAbsolutePath().normalize();
    }
}
