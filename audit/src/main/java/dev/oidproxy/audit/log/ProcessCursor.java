package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.log.Damage.Kind;
import dev.oidproxy.audit.log.LineDecoder.BadLine;
import dev.oidproxy.audit.log.LineDecoder.Line;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One process's events in arrival order. On the way it checks that the numbers of files and lines have no holes. */
final class ProcessCursor implements Closeable {
    private final ProcessLog process;
    private final Consumer<Damage> damage;
    private final BadLines bad = new BadLines();
    private final ProcessLines lines;
    private final SealCheck sealCheck;
    private final LineDecoder decoder = new LineDecoder();
    private final Queue<Event> ready = new ArrayDeque<>();
    private final ArrivalOrder order = new ArrivalOrder(0, ready::add);
    private final Map<LogInput, Tally> missing = new LinkedHashMap<>();

    /** The spool's writes that no line has had so far. */
    private final Map<Long, Event.Write> onlySpooled;

    private @Nullable Tally unknown;
    private boolean started;
    private boolean ended;
    private boolean exhausted;
    private int lastFile;
    private @Nullable LogInput lastInput;
    private long lastLine;
    private long lastTime;
    private long leftOut;

    /** Records of one kind, which are reported together, with the time and the place of the first. */
    private record Tally(long count, long time, String first) {
        Tally plus(Tally later) {
            return new Tally(count + later.count, time, first);
        }
    }

    ProcessCursor(ProcessLog process, Consumer<Damage> damage, Seals seals) {
        this.process = process;
        this.damage = damage;
        this.sealCheck = seals.of(process.proxy(), damage);
        this.lines = new ProcessLines(process, bad);
        process.badLines().files().forEach(bad::add);
        Spooled spooled = process.spooled();
        this.onlySpooled = spooled == null ? Map.of() : spooled.bySeq();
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
            RawLine raw = lines.next();
            if (raw == null) {
                finish();
            } else {
                take(raw);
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

    long linesRead() {
        return lines.read() + leftOut;
    }

    /** A damaged copy of a line must not cost the sound one. */
    private void take(RawLine raw) throws IOException {
        if (raw.leftOutBefore() > 0) {
            sealCheck.acceptLeftOut(raw);
            lastLine += raw.leftOutBefore();
            leftOut += raw.leftOutBefore();
        }
        Line line = decode(raw);
        if (line != null) {
            accept(raw, line);
            return;
        }
        RawLine damaged = raw.copy();
        for (RawLine rival = lines.rival(); rival != null; rival = lines.rival()) {
            line = decode(rival);
            if (line != null) {
                accept(rival, line);
                return;
            }
        }
        accept(damaged, null);
    }

    private @Nullable Line decode(RawLine raw) {
        try {
            return decoder.decode(raw.bytes(), raw.start(), raw.length());
        } catch (BadLine e) {
            bad.add(raw.input(), raw.lineNumber(), String.valueOf(e.getMessage()));
            return null;
        }
    }

    /**
     * Every line of the process passes here once, in the order of its number.
     *
     * @param line null if it cannot be decoded, which has been counted
     */
    private void accept(RawLine raw, @Nullable Line line) throws IOException {
        checkNumbers(raw, line == null ? lastTime : line.time(), line == null ? 0 : line.file());
        sealCheck.accept(raw, line);
        if (line == null) {
            return;
        }
        if (line.unknownType() != null) {
            String first = "'" + line.unknownType() + "' at " + raw.file() + ", line " + raw.lineNumber();
            Tally one = new Tally(1, line.time(), first);
            unknown = unknown == null ? one : unknown.plus(one);
        }
        Event event = line.event();
        if (!onlySpooled.isEmpty() && event instanceof Event.Write write) {
            onlySpooled.remove(write.timing().seq());
        }
        if (event != null && !(started && event instanceof Event.Start)) {
            started |= event instanceof Event.Start;
            ended = event instanceof Event.End;
            order.accept(event);
        }
    }

    /** @param file its number if the line begins a file, else 0 */
    private void checkNumbers(RawLine raw, long time, int file) throws IOException {
        long skipped = raw.n() - lastLine - 1;
        lastTime = Math.max(lastTime, time);
        if (skipped > 0 && file > lastFile + 1) {
            filesAreMissing(file, raw, skipped);
        } else if (skipped > raw.badBefore()) {
            String first = "from number " + (lastLine + 1) + " on, in or before " + raw.file();
            missing.merge(raw.input(), new Tally(skipped - raw.badBefore(), lastTime, first), Tally::plus);
        }
        lastLine = raw.n();
        lastFile = file > 0 ? file : lastFile;
        lastInput = raw.input();
    }

    private void filesAreMissing(int file, RawLine start, long records) throws IOException {
        Optional<ProcessFiles.Member> member = start.input().member();
        boolean pruned = member.isPresent() && member.get().process().isPruned(file - 1);
        int files = file - lastFile - 1;
        String what =
                Words.count(files, "file") + " with " + Words.count(records, "record") + " before " + start.file();
        report(
                pruned ? Kind.RETENTION : Kind.MISSING_FILES,
                lastTime,
                files,
                (pruned ? "retention deleted " : "missing: ") + what);
    }

    private void finish() {
        exhausted = true;
        Spooled spooled = process.spooled();
        if (spooled != null && !ended && lastLine >= spooled.follows().lines()) {
            takeSpooled(new LogInput(spooled.link(), false));
        }
        order.drain();
        sealCheck.finish();
        bad.files().forEach(file -> report(Kind.BAD_LINES, lastTime, file.count(), file.detail()));
        for (Tally hole : missing.values()) {
            String detail = "missing: " + Words.count(hole.count(), "record") + " " + hole.first();
            report(Kind.MISSING_RECORDS, hole.time(), hole.count(), detail);
        }
        if (unknown != null) {
            String detail = "passed over: " + Words.count(unknown.count(), "record") + " of an unknown type, first "
                    + unknown.first() + "; use a newer version";
            report(Kind.UNKNOWN_RECORDS, unknown.time(), unknown.count(), detail);
        }
        if (!ended && !process.running() && lastInput != null) {
            String detail =
                    lastInput.name() + " has no end record: the proxy was killed, or what it wrote later is not here";
            if (spooled != null && spooled.problem() != null) {
                detail += ". Its spool " + spooled.link() + " was not read, since " + spooled.problem()
                        + ", so writes that were acknowledged in its last second may be missing";
            }
            report(Kind.UNCLEAN_STOP, lastTime, 1, detail);
        }
    }

    private void takeSpooled(LogInput spool) {
        long place = 0;
        for (Event.Write write : onlySpooled.values()) {
            sealCheck.acceptSpooled(spool, ++place, write);
            lastTime = Math.max(lastTime, write.time());
            order.accept(write);
        }
    }

    private void report(Kind kind, long time, long count, String detail) {
        damage.accept(new Damage(kind, process.proxy(), time, count, detail));
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }
}
