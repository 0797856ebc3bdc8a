package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.log.Damage.Kind;
import dev.oidproxy.audit.log.LineDecoder.Line;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One process's events in arrival order. On the way it checks that the numbers of files and lines have no holes. */
final class ProcessCursor implements Closeable {
    private final ProcessLog process;
    private final Consumer<Damage> damage;
    private final LineDecoder decoder = new LineDecoder();
    private final Queue<Event> ready = new ArrayDeque<>();
    private final ArrivalOrder order = new ArrivalOrder(0, ready::add);

    private @Nullable FileCursor file;
    private int filesDone;
    private long bytesDone;
    private boolean started;
    private boolean ended;
    private boolean exhausted;
    private int lastFile;
    private long lastLine;
    private long lastTime;

    // Of the present file, which reports its damage once.
    private long badLinesBefore;
    private long missing;
    private long firstMissing;
    private long firstMissingTime;

    ProcessCursor(ProcessLog process, Consumer<Damage> damage) {
        this.process = process;
        this.damage = damage;
    }

    String proxy() {
        return process.proxy();
    }

    void holdAtMost(int runsOfIds) {
        order.resize(runsOfIds);
    }

    /** Reads on until an event is ready; false if none is left. */
    boolean hasNext() throws IOException {
        while (ready.isEmpty() && !exhausted) {
            if (file != null) {
                readLine(file);
            } else if (filesDone < process.files().size()) {
                openFile();
            } else {
                finishProcess();
            }
        }
        return !ready.isEmpty();
    }

    long nextTime() {
        return ready.element().time();
    }

    Event next() {
        return ready.remove();
    }

    long bytesRead() throws IOException {
        return bytesDone + (file == null ? 0 : file.position());
    }

    private void openFile() throws IOException {
        try {
            file = new FileCursor(process.files().get(filesDone).path(), decoder);
        } catch (NoSuchFileException prunedMeanwhile) {
            bytesDone += process.files().get(filesDone++).size();
        }
    }

    private void readLine(FileCursor from) throws IOException {
        Line line = from.next(Long.MAX_VALUE);
        if (line == null) {
            finishFile(from);
        } else if (!line.proxy().equals(process.proxy())) {
            from.reject("it belongs to another proxy process; keep each process's files apart");
        } else {
            checkNumbers(line, from);
            Event event = line.event();
            if (event != null && !(started && event instanceof Event.Start)) {
                started |= event instanceof Event.Start;
                ended = event instanceof Event.End;
                order.accept(event);
            }
        }
    }

    private void checkNumbers(Line line, FileCursor from) throws IOException {
        long skipped = line.number() - lastLine - 1;
        if (skipped > 0 && line.file() > lastFile + 1) {
            filesAreMissing(line, from.path, skipped);
        } else if (skipped < 0) {
            from.reject("it is out of sequence, and may be a repeat");
        } else if (skipped > from.badLines() - badLinesBefore) {
            if (missing == 0) {
                firstMissing = lastLine + 1;
                firstMissingTime = line.time();
            }
            missing += skipped - (from.badLines() - badLinesBefore);
        }
        badLinesBefore = from.badLines();
        lastLine = line.number();
        lastFile = line.file() > 0 ? line.file() : lastFile;
        lastTime = Math.max(lastTime, line.time());
    }

    private void filesAreMissing(Line start, Path path, long records) throws IOException {
        Optional<ProcessFiles.Member> member = ProcessFiles.member(path);
        boolean pruned = member.isPresent() && member.get().process().isPruned(start.file() - 1);
        int files = start.file() - lastFile - 1;
        String what = Words.count(files, "file") + " with " + Words.count(records, "record") + " before " + path;
        long time = Math.max(lastTime, start.time());
        report(
                pruned ? Kind.RETENTION : Kind.MISSING_FILES,
                time,
                files,
                (pruned ? "retention deleted " : "missing: ") + what);
    }

    private void finishFile(FileCursor finished) throws IOException {
        if (finished.badLines() > 0) {
            String more = finished.badLines() > 1 ? " (the first of " + finished.badLines() + " bad lines)" : "";
            report(Kind.BAD_LINES, lastTime, finished.badLines(), finished.firstFault() + more);
        }
        if (missing > 0) {
            String detail = "missing: " + Words.count(missing, "record") + " from number " + firstMissing
                    + " on, in or before ";
            report(Kind.MISSING_RECORDS, firstMissingTime, missing, detail + finished.path);
        }
        missing = 0;
        badLinesBefore = 0;
        bytesDone += process.files().get(filesDone++).size();
        close();
    }

    private void finishProcess() {
        exhausted = true;
        order.drain();
        if (!ended && !process.running()) {
            String detail = process.files().get(filesDone - 1).path()
                    + " has no end record: the proxy was killed, or what it wrote later is not here";
            report(Kind.UNCLEAN_STOP, lastTime, 1, detail);
        }
    }

    private void report(Kind kind, long time, long count, String detail) {
        damage.accept(new Damage(kind, process.proxy(), time, count, detail));
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
            file = null;
        }
    }
}
