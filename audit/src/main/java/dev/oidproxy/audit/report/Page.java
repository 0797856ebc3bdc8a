package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.internal.Table;
import dev.oidproxy.audit.internal.Table.Align;
import dev.oidproxy.audit.internal.Times;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lays out text for a terminal. All of it is made printable here, so that no caller can forget to. */
final class Page {
    private static final int WIDTH = 100;
    private static final int LABEL = 11;
    private static final int CELL = 40;
    private static final DateTimeFormatter EXACT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final PrintWriter out;

    Page(PrintWriter out) {
        this.out = out;
    }

    static String time(Instant time) {
        return Times.time(time);
    }

    static String exact(Instant time) {
        return EXACT.format(time);
    }

    static String sender(@Nullable String app, String address) {
        return Objects.requireNonNullElse(app, "an unnamed application") + " at " + address;
    }

    void blank() {
        out.println();
    }

    void heading(String title) {
        out.println();
        out.println(title);
        out.println("-".repeat(title.length()));
    }

    void paragraph(int indent, String text) {
        wrap(" ".repeat(indent), text);
    }

    /** A label, and text that keeps to a column beside it. */
    void item(String label, String text) {
        wrap("  " + label + " ".repeat(LABEL - label.length()), text);
    }

    /** On one line, however long, so that it can be copied. */
    void command(int indent, String line) {
        out.println(" ".repeat(indent) + Text.printable(line));
    }

    /** A heading that ends in {@code >} stands over figures, which are set to the right. Empty columns are left out. */
    void table(List<String> headings, List<List<String>> rows) {
        Table table = new Table(2);
        for (int i = 0; i < headings.size(); i++) {
            int column = i;
            String heading = headings.get(column);
            List<String> cells = rows.stream()
                    .map(row -> shortened(Text.printable(row.get(column))))
                    .toList();
            if (!cells.stream().allMatch(String::isEmpty)) {
                Align align = heading.endsWith(">") ? Align.RIGHT : Align.LEFT;
                table.column(
                        heading.replace(">", ""), align, 0, cells.stream().map(cell -> cell.isEmpty() ? "-" : cell));
            }
        }
        table.lines().forEach(out::println);
    }

    private static String shortened(String cell) {
        return cell.codePointCount(0, cell.length()) <= CELL
                ? cell
                : cell.substring(0, cell.offsetByCodePoints(0, CELL - 3)) + "...";
    }

    private void wrap(String lead, String text) {
        StringBuilder line = new StringBuilder(lead);
        String space = "";
        for (String word : Text.printable(text).split(" ", -1)) {
            if (line.length() > lead.length() && line.length() + 1 + word.length() > WIDTH) {
                out.println(line);
                line = new StringBuilder(" ".repeat(lead.length()));
                space = "";
            }
            line.append(space).append(word);
            space = " ";
        }
        out.println(line);
    }
}
