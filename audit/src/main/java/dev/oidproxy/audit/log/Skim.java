package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.focus.Block;
import dev.oidproxy.audit.internal.focus.Focus;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/**
 * Decides which lines the second pass over a log leaves out, from what a {@link Focus} and each file's {@link
 * FileSkim} have learnt in the first. In doubt a line is read.
 */
final class Skim {
    /** The notes on these 128 million lines take 50 MB. What lies beyond them is read in full. */
    private static final int MAX_BLOCKS = 500_000;

    private static final long MINUTE = 60 * Micros.SECOND;

    final Focus focus;

    private final Collection<FileSkim> files = new ConcurrentLinkedQueue<>();
    private final AtomicInteger blocks = new AtomicInteger();

    /** In which a write arrived whose outcome depends on other lines, perhaps those of another proxy. */
    private final NavigableSet<Long> unsettledMinutes = new ConcurrentSkipListSet<>();

    /** When the writes in the spools arrived. Whether a file has one too shows only if its line is read. */
    private final NavigableSet<Long> spooledTimes = new TreeSet<>();

    private volatile boolean givenUp;

    Skim(Focus focus) {
        this.focus = focus;
    }

    void add(FileSkim file) {
        files.add(file);
    }

    void see(Spooled spooled) {
        Focus.Lookout lookout = focus.lookout(line -> {});
        for (Event.Write write : spooled.writes()) {
            spooledTimes.add(write.time());
            lookout.see(0, write);
        }
        lookout.finish();
    }

    boolean hasRoomForBlock() {
        return blocks.get() < MAX_BLOCKS && blocks.incrementAndGet() <= MAX_BLOCKS;
    }

    void unsettledAt(long time) {
        unsettledMinutes.add(Math.floorDiv(time, MINUTE));
    }

    /** For a log in which any line may bear on the order of the others. */
    void giveUp() {
        givenUp = true;
    }

    boolean hasGivenUp() {
        return givenUp;
    }

    /** After the first pass. */
    void decide() {
        if (givenUp || hasCopies()) {
            keepAll();
            return;
        }
        Set<String> sealing =
                files.stream().filter(FileSkim::hasSeal).map(FileSkim::proxy).collect(Collectors.toSet());
        for (FileSkim file : files) {
            boolean lostItsSeals = !file.hasSeal() && sealing.contains(file.proxy());
            file.keep(block -> lostItsSeals || focus.needs(block) || isNearUnsettled(block) || mayBeSpooled(block));
        }
    }

    /** Returns whether any line was to be left out. */
    boolean keepAll() {
        boolean any = files.stream().anyMatch(file -> !file.leftOut.lines.isEmpty());
        files.forEach(file -> file.leftOut.lines.clear());
        return any;
    }

    private boolean isNearUnsettled(Block block) {
        Long minute = unsettledMinutes.ceiling(Math.floorDiv(block.earliest() - Settlement.WINDOW, MINUTE));
        return minute != null && minute * MINUTE <= block.latest() + Settlement.WINDOW;
    }

    private boolean mayBeSpooled(Block block) {
        Long time = spooledTimes.ceiling(block.earliest());
        return time != null && time <= block.latest();
    }

    /** Copies of a line must be compared. */
    private boolean hasCopies() {
        List<FileSkim> sorted = files.stream()
                .sorted(Comparator.comparing(FileSkim::proxy).thenComparingLong(FileSkim::firstNumber))
                .toList();
        for (int i = 1; i < sorted.size(); i++) {
            FileSkim before = sorted.get(i - 1);
            if (before.proxy().equals(sorted.get(i).proxy())
                    && before.lastNumber() >= sorted.get(i).firstNumber()) {
                return true;
            }
        }
        return false;
    }
}
