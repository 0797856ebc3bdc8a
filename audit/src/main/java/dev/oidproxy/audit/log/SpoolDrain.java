package dev.oidproxy.audit.log;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.LineDecoder.BadLine;
import dev.oidproxy.audit.log.LineDecoder.Line;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves what a killed proxy left in its spool to the end of its last file. The lines stay unsealed, like those before
 * them. A drain that is itself killed can be repeated, since it adds only what the files lack.
 */
final class SpoolDrain {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    private final ProcessFiles process;
    private final Spooled spooled;
    private final Map<Long, Event.Write> unwritten;
    private final Map<Path, Long> tornAt = new HashMap<>();

    private Event.@Nullable Start start;
    private long lastLine;
    private int lastFile;

    private SpoolDrain(ProcessFiles process, Spooled spooled) {
        this.process = process;
        this.spooled = spooled;
        this.unwritten = spooled.bySeq();
    }

    /** Drains the spool of each stopped process in its directory. Its own would seem to be one if its lock was deleted. */
    static void besides(ProcessFiles own) throws IOException {
        List<ProcessFiles> owners;
        try (Stream<Path> paths = Files.list(own.directory())) {
            owners = paths.flatMap(path -> ProcessFiles.ownerOfSpool(path).stream())
                    .filter(owner -> !owner.stem().equals(own.stem()))
                    .toList();
        } catch (NoSuchFileException removed) {
            return;
        }
        for (ProcessFiles owner : owners) {
            try {
                drainIfStopped(owner);
            } catch (NoSuchFileException elsewhere) {
                // It is on another machine, or another proxy has drained it meanwhile.
            } catch (IOException e) {
                LOG.warn("Cannot move the records of {} into its log: {}", owner.spoolLink(), AuditLog.reason(e));
            }
        }
    }

    /** The file's lock keeps other proxies out, and the monitor other logs of this JVM. */
    private static synchronized void drainIfStopped(ProcessFiles owner) throws IOException {
        Spooled spooled = owner.isRunning() ? null : Spooled.of(owner);
        if (spooled == null || spooled.problem() != null) {
            return;
        }
        try (FileChannel spool = FileChannel.open(owner.spoolLink(), WRITE)) {
            spool.lock();
            if (spooled.writes().isEmpty() || new SpoolDrain(owner, spooled).run()) {
                owner.deleteSpool();
            }
        }
    }

    /** Returns false if the files that the spool continues are not here. */
    private boolean run() throws IOException {
        for (ProcessFiles.Member file : process.logsFrom(spooled.follows().file())) {
            scan(file);
        }
        if (start == null || lastLine < spooled.follows().lines()) {
            return false;
        }
        if (!unwritten.isEmpty()) {
            append(start);
        }
        return true;
    }

    private void scan(ProcessFiles.Member file) throws IOException {
        LineDecoder decoder = new LineDecoder();
        try (InputStream in = new LogInput(file.path(), true).open()) {
            Lines lines = new Lines(in);
            while (lines.next()) {
                if (lines.isTorn()) {
                    tornAt.put(file.path(), lines.offset());
                    return;
                }
                try {
                    see(decoder.decode(lines.bytes(), lines.start(), lines.length()), file);
                } catch (BadLine reportedWhenRead) {
                    // If it was one of the spool's, that is written again.
                }
            }
        }
    }

    private void see(Line line, ProcessFiles.Member file) {
        lastLine = Math.max(lastLine, line.number());
        lastFile = file.number();
        if (line.event() instanceof Event.Start first) {
            start = first;
        } else if (line.event() instanceof Event.Write write) {
            unwritten.remove(write.timing().seq());
        }
    }

    /** If the last file has been packed, the lines go into a plain one of its name, which is read with it. */
    private void append(Event.Start first) throws IOException {
        JsonBuffer lines = new JsonBuffer();
        LineEncoder encoder = new LineEncoder(lines, first, lastLine);
        unwritten.values().forEach(encoder::encode);
        Path path = Files.exists(process.log(lastFile)) ? process.log(lastFile) : process.createLog(lastFile);
        try (LogFile file = new LogFile(path)) {
            file.truncate(tornAt.getOrDefault(path, Files.size(path)));
            file.append(lines.bytes(), lines.size());
            file.sync();
        }
        process.syncDirectory();
        LOG.info("Moved {} records that a killed proxy had left in its spool into {}", unwritten.size(), path);
    }
}
