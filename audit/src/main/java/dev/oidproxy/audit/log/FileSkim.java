package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.LeftOut.BLOCK_LINES;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.internal.focus.Block;
import dev.oidproxy.audit.internal.focus.Focus;
import dev.oidproxy.audit.log.LineDecoder.BadLine;
import dev.oidproxy.audit.log.LineDecoder.Line;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Marks the lines of one file that the second pass can do without. Such a line has been checked here: it is a sound
 * record, its number follows the one before, and the seal after it holds. So leaving it out hides no damage.
 */
final class FileSkim {
    private static final int WRITERS = 4096;

    final LeftOut leftOut = new LeftOut();

    private final Skim skim;
    private final String proxy;
    private final long firstNumber;
    private final List<Block> blocks = new ArrayList<>();
    private long lastNumber;
    private boolean hasSeal;

    /** @param firstNumber that of the first record */
    FileSkim(Skim skim, String proxy, long firstNumber) {
        this.skim = skim;
        this.proxy = proxy;
        this.firstNumber = firstNumber;
        skim.add(this);
    }

    String proxy() {
        return proxy;
    }

    long firstNumber() {
        return firstNumber;
    }

    long lastNumber() {
        return lastNumber;
    }

    boolean hasSeal() {
        return hasSeal;
    }

    void keep(Predicate<Block> needed) {
        for (int i = 0; i < blocks.size(); i++) {
            if (!blocks.get(i).isEmpty() && needed.test(blocks.get(i))) {
                leftOut.lines.clear(i * BLOCK_LINES, (i + 1) * BLOCK_LINES);
            }
        }
    }

    /** What is needed only while the file is being read. */
    final class Pass {
        private final LineDecoder decoder = new LineDecoder();
        private final Focus.Lookout lookout = skim.focus.lookout(leftOut.lines::clear);
        private final Event.@Nullable Write[] firstWrites = new Event.Write[WRITERS];
        private Chain chain = new Chain();
        private int lastLine;
        private Timing lastRequest = new Timing(Long.MIN_VALUE, 0, Long.MIN_VALUE, 0);

        // The request that arrived last, which need not be the last in the file.
        private long highestSeq;
        private int highestLine;

        // The lines since the last seal, and whether they begin where the proxy began to hash.
        private int stretchStart;
        private boolean stretchIsWhole;

        /** Takes the next record of the file, whose number is {@code n}. */
        void see(Lines text, long n) {
            int line = makeRoom(text.number());
            leftOut.locate(line, text.offset());
            Line record = decode(text);
            Event event = record == null ? null : record.event();
            boolean follows = line == lastLine + 1 && n == lastNumber + 1;
            if (!follows || !(event instanceof Event.Request)) {
                keepLatest();
            }
            if (event instanceof Event.Request request) {
                noteOrder(line, request.timing());
            }
            if (event instanceof Event.Write write) {
                judge(line, write, follows);
            }
            if (event != null) {
                lookout.see(line, event);
            }
            hash(line, text, record);
            lastLine = line;
            lastNumber = n;
        }

        void finish() {
            keepLatest();
            lookout.finish();
            if (hasSeal) {
                keepStretch();
            }
        }

        /** Gives 0 for a line beyond the notes, which is never left out. */
        private int makeRoom(long line) {
            while (blocks.size() <= line / BLOCK_LINES) {
                if (!skim.hasRoomForBlock()) {
                    return 0;
                }
                blocks.add(new Block());
            }
            return (int) line;
        }

        private @Nullable Line decode(Lines text) {
            try {
                return decoder.decode(text.bytes(), text.start(), text.length());
            } catch (BadLine reportedWhenRead) {
                return null;
            }
        }

        /** Damage, and a record that is no request, take their time and their place from these two. */
        private void keepLatest() {
            leftOut.lines.clear(lastLine);
            leftOut.lines.clear(highestLine);
        }

        private void noteOrder(int line, Timing request) {
            int bySeq = Long.compare(request.seq(), lastRequest.seq());
            int byClock = Long.compare(request.arrived(), lastRequest.arrived());
            boolean clockWasSetBack = bySeq * byClock < 0 || request.replied() < request.arrived();
            if (clockWasSetBack) {
                skim.giveUp();
            }
            lastRequest = request;
            if (request.seq() >= highestSeq) {
                highestSeq = request.seq();
                highestLine = line;
            }
        }

        private void judge(int line, Event.Write write, boolean follows) {
            if (!isPlain(write)) {
                if (dependsOnOthers(write)) {
                    skim.unsettledAt(write.time());
                }
            } else if (!isFirstOfItsKind(write) && follows) {
                leftOut.lines.set(line);
                blocks.get(line / BLOCK_LINES).add(write);
            }
        }

        private boolean dependsOnOthers(Event.Write write) {
            if (write.session() == null) {
                return false;
            }
            return write.session().transaction()
                    ? skim.focus.isAbout(write)
                    : write.runs().stream().anyMatch(run -> run.retried() || !SessionWrites.isFinal(write, run));
        }

        /** It tells that an application and a namespace exist, and how they are written. */
        private boolean isFirstOfItsKind(Event.Write write) {
            long connection = write.client().connection();
            int slot = (Long.hashCode(connection) * 31 + write.ns().hashCode()) & (WRITERS - 1);
            Event.Write known = firstWrites[slot];
            if (known != null
                    && known.client().equals(write.client())
                    && known.ns().equals(write.ns())
                    && Objects.equals(known.writeConcern(), write.writeConcern())) {
                return false;
            }
            firstWrites[slot] = write;
            return true;
        }

        /** A stretch that does not match its seal is left whole, for {@link SealCheck} to report. */
        private void hash(int line, Lines text, @Nullable Line record) {
            if (record != null && record.event() instanceof Event.Start) {
                keepStretch();
                chain = new Chain();
                beginStretch(line);
            }
            if (record == null || !record.seal()) {
                chain.addLine(text.bytes(), text.start(), text.length());
                return;
            }
            Seal seal = Seal.parse(new String(text.bytes(), text.start(), text.length(), ISO_8859_1));
            if (!chain.finish(seal.head()).equals(seal.chain()) || !stretchIsWhole) {
                keepStretch();
            }
            hasSeal = true;
            beginStretch(line);
        }

        private void beginStretch(int line) {
            stretchStart = Math.max(stretchStart, line);
            stretchIsWhole = true;
        }

        private void keepStretch() {
            leftOut.lines.clear(stretchStart, Math.max(stretchStart, leftOut.lines.length()));
        }
    }

    private static boolean isPlain(Event.Write write) {
        List<Run> runs = write.runs();
        for (int i = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            if (run.first() == null || run.outcome() != Outcome.STORED || run.retried()) {
                return false;
            }
        }
        return write.parts() == 1
                && !runs.isEmpty()
                && (write.session() == null || !write.session().transaction());
    }
}
