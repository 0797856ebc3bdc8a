package dev.oidproxy.audit.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.ZstdIOException;
import dev.oidproxy.audit.log.LineDecoder.BadLine;
import dev.oidproxy.audit.log.LineDecoder.Line;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a file, which tells each process where its lines are. While they are one process's and rise they stay
 * in the file; from the first that does not, they go to the sorter. Files are passed over side by side, and
 * take turns at whatever depends on their order.
 */
final class FileSurvey {
    /** A record inside something else: a shipper's envelope, or a line of syslog. */
    private static final Pattern TRACE_OF_RECORD = Pattern.compile("\"proxy\\\\*\"\\s*:");

    final LogInput input;
    final BadLines bad = new BadLines();

    /** The process of the first record, if there is one. */
    @Nullable
    ProcessLog owner;

    /** What ended the pass early. */
    @Nullable
    IOException failure;

    /** The line that the pass reached. */
    long reached;

    /** Whether it ends within its first line. */
    boolean tornAtOnce;

    /** Whether its bad lines are all JSON of another kind, as those of an export are. */
    boolean foreign = true;

    private final Function<String, ProcessLog> processes;
    private final LineSorter sorter;
    private final LinePrefix prefix = new LinePrefix();
    private final CountDownLatch turn = new CountDownLatch(1);
    private final @Nullable Skim skim;
    private LeftOut leftOut = new LeftOut();
    private FileSkim.@Nullable Pass skimming;
    private boolean inPlace;
    private long first;
    private long last;
    private long linesInPlace;
    private long badBefore;

    FileSurvey(LogInput input, Function<String, ProcessLog> processes, LineSorter sorter, @Nullable Skim skim) {
        this.input = input;
        this.processes = processes;
        this.sorter = sorter;
        this.skim = skim;
        this.inPlace = input.regular();
    }

    /** Says in our words why a file could not be read. */
    static String reason(IOException failure) {
        if (failure instanceof AccessDeniedException) {
            return "permission denied";
        } else if (failure instanceof NoSuchFileException) {
            return "no such file or directory";
        } else if (failure instanceof ZipException || failure instanceof EOFException) {
            return "the gzip data is damaged or cut short";
        } else if (failure instanceof ZstdIOException) {
            return "the zstd data is damaged or cut short, or needs a window over 128 MB";
        }
        return String.valueOf(failure.getMessage());
    }

    /** @throws UncheckedIOException if no reading can go on: the format is newer, or the sorter has failed */
    void run() {
        LineDecoder decoder = new LineDecoder();
        try (InputStream in = input.open()) {
            Lines lines = new Lines(in);
            for (reached = 1; lines.next(); reached++) {
                if (prefix.read(lines)) {
                    usual(lines, decoder);
                } else if (!lines.isBlank()) {
                    unusual(lines, decoder);
                }
            }
        } catch (IOException e) {
            failure = e;
        }
        if (skimming != null) {
            skimming.finish();
            skimming = null;
        }
    }

    /** Says that the files before it are done. */
    void giveTurn() {
        turn.countDown();
    }

    /** After the pass, in its turn. */
    void finish() {
        if (owner != null && linesInPlace > 0) {
            owner.add(new FileStretch(input, owner.proxy(), first, linesInPlace, leftOut));
        }
    }

    private void usual(Lines line, LineDecoder decoder) {
        ProcessLog process =
                owner != null && owner.proxy().equals(prefix.proxy()) ? owner : processes.apply(prefix.proxy());
        long n = prefix.n();
        if (process.wouldBeginWith(n)) {
            try {
                process.beginWith(decoder.decode(line.bytes(), line.start(), line.length()));
            } catch (BadLine reportedWhenRead) {
                // A later line gives the time.
            }
        }
        if (owner == null) {
            owner = process;
            first = n;
            if (skim != null && inPlace) {
                FileSkim file = new FileSkim(skim, process.proxy(), n);
                leftOut = file.leftOut;
                skimming = file.new Pass();
            }
        }
        if (inPlace && process.equals(owner) && n > last) {
            last = n;
            linesInPlace++;
            badBefore = 0;
            if (skimming != null && skim != null && !skim.hasGivenUp()) {
                skimming.see(line, n);
            }
        } else {
            sort(process, line, n);
        }
    }

    /** A torn last line is not bad: a writer may be at it. */
    private void unusual(Lines text, LineDecoder decoder) {
        if (text.isTooLong()) {
            reject(text, "it is longer than any record");
            return;
        }
        try {
            Line line = decoder.decode(text.bytes(), text.start(), text.length());
            ProcessLog process = processes.apply(line.proxy());
            if (process.wouldBeginWith(line.number())) {
                process.beginWith(line);
            }
            owner = owner == null ? process : owner;
            sort(process, text, line.number());
        } catch (BadLine e) {
            if (e.newerFormat && owner == null) {
                throw new UncheckedIOException(
                        new IOException(input.name() + ": " + e.getMessage() + "; use a newer version", e));
            }
            tornAtOnce = text.isTorn() && text.number() == 1;
            if (!text.isTorn() || owner == null) {
                reject(text, String.valueOf(e.getMessage()));
            }
        }
    }

    private void sort(ProcessLog process, Lines line, long n) {
        inPlace = false;
        if (skim != null) {
            skim.giveUp();
        }
        awaitTurn();
        sorter.add(process, RawLine.of(input, line, n, badBefore));
        badBefore = 0;
    }

    private void awaitTurn() {
        try {
            turn.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("an earlier file has ended the survey");
        }
    }

    private void reject(Lines line, String reason) {
        bad.add(input, line.number(), reason);
        badBefore++;
        if (foreign) {
            String text = new String(line.bytes(), line.start(), line.length(), ISO_8859_1);
            foreign = text.startsWith("{") && !TRACE_OF_RECORD.matcher(text).find();
        }
    }
}
