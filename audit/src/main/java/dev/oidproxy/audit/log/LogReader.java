package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.internal.focus.Focus;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** The logs of any number of proxies as one, as they were when it was opened. It can be read more than once. */
public final class LogReader implements Closeable {
    private final Survey.Result survey;
    private final LineSorter sorter;
    private final @Nullable Skim skim;

    private LogReader(Survey.Result survey, LineSorter sorter, @Nullable Skim skim) {
        this.survey = survey;
        this.sorter = sorter;
        this.skim = skim;
    }

    /**
     * Passes over every file once, to learn where each process's lines are.
     *
     * @param paths directories, files or pipes; {@code -} is standard input
     * @throws IOException if a path cannot be read, holds no log, or holds one in a newer format
     */
    public static LogReader open(List<Path> paths) throws IOException {
        return open(paths, new LineSorter(LineSorter.ROOM));
    }

    /**
     * Opens it for readings that leave out the writes which the focus does not need. They find the same damage as a
     * full one. Like {@link Focus}, this may change in any release.
     *
     * @param focus null for all of the log
     */
    public static LogReader focused(List<Path> paths, @Nullable Focus focus) throws IOException {
        return open(paths, new LineSorter(LineSorter.ROOM), focus == null ? null : new Skim(focus));
    }

    static LogReader open(List<Path> paths, LineSorter sorter) throws IOException {
        return open(paths, sorter, null);
    }

    private static LogReader open(List<Path> paths, LineSorter sorter, @Nullable Skim skim) throws IOException {
        try {
            Survey.Result survey = Survey.of(paths, sorter, skim);
            if (skim != null) {
                skim.decide();
            }
            return new LogReader(survey, sorter, skim);
        } catch (IOException | RuntimeException e) {
            sorter.close();
            throw e;
        }
    }

    /** {@linkplain #open Opens} the paths and reads them once. */
    public static void read(List<Path> paths, Consumer<Entry> entries, Consumer<Damage> damage, DoubleConsumer progress)
            throws IOException {
        try (LogReader reader = open(paths)) {
            reader.read(entries, damage, progress);
        }
    }

    /**
     * Gives each process's events in arrival order, merged with those of other processes by time. A process's start
     * comes once; its servers come again with each file.
     *
     * @param damage is told what the log lacks; that never stops the reading
     * @param progress is told the fraction read, now and then
     */
    public void read(Consumer<Entry> entries, Consumer<Damage> damage, DoubleConsumer progress) throws IOException {
        read(entries, damage, progress, new Seals(List.of()));
    }

    /** @param seals has the keys to check with, and afterwards the count of what is sealed; for one reading only */
    public void read(Consumer<Entry> entries, Consumer<Damage> damage, DoubleConsumer progress, Seals seals)
            throws IOException {
        Consumer<Damage> watched = seals.watch(damage);
        survey.damage().forEach(watched);
        new TimeMerge(survey.processes(), watched, seals).run(entries, progress);
        seals.finish(damage);
    }

    /** Makes later readings leave out nothing. Returns false if that changes nothing. It may change in any release. */
    public boolean dropFocus() {
        return skim != null && skim.keepAll();
    }

    @Override
    public void close() throws IOException {
        sorter.close();
    }
}
