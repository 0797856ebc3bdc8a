package dev.oidproxy.audit.internal;

import dev.oidproxy.audit.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Sets text in columns for a terminal. Every cell is made printable here, so that no caller can forget to. */
public final class Table {
    /** A longer cell pushes on the rest of its own line, so that it cannot stretch all the others. */
    private static final int MAX_WIDTH = 60;

    private final String gap;
    private final List<List<String>> columns = new ArrayList<>();

    public enum Align {
        LEFT,
        RIGHT
    }

    /** @param gap the number of spaces between columns */
    public Table(int gap) {
        this.gap = " ".repeat(gap);
    }

    /** Adds a column that is as wide as its cells need, and at least {@code minWidth}. All have as many cells. */
    public Table column(String heading, Align align, int minWidth, Stream<String> cells) {
        List<String> texts =
                Stream.concat(Stream.of(heading), cells).map(Text::printable).toList();
        int widest = texts.stream().mapToInt(String::length).reduce(Math.max(1, minWidth), Math::max);
        String format = (align == Align.LEFT ? "%-" : "%") + Math.min(widest, MAX_WIDTH) + "s";
        columns.add(texts.stream().map(format::formatted).toList());
        return this;
    }

    /** The headings, and then a line for each row. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (int i = 0; !columns.isEmpty() && i < columns.get(0).size(); i++) {
            int row = i;
            lines.add(String.join(
                            gap, columns.stream().map(column -> column.get(row)).toList())
                    .stripTrailing());
        }
        return lines;
    }
}
