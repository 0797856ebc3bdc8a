package dev.oidproxy.lab.demo;

import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.Table;
import dev.oidproxy.audit.internal.Table.Align;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.TextReport;
import dev.oidproxy.objectid.Oid;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Prints blocks of text with a blank line between them. */
final class Screen {
    private static final Pattern LINE = Pattern.compile("\\S.{0,99}(?= |$)|\\S+");
    private static final Pattern FIGURE = Pattern.compile("-|[0-9]{1,3}(,[0-9]{3})*(\\.[0-9]+)?(%| s| MB)?");
    private static final String INDENT = "  ";

    private final PrintWriter out;
    private boolean begun;

    Screen(PrintWriter out) {
        this.out = out;
    }

    void heading(String title) {
        block(List.of("", title, "=".repeat(title.length())));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    void text(String format, Object... arguments) {
        block(LINE.matcher(String.format(Locale.ROOT, format, arguments))
                .results()
                .map(MatchResult::group)
                .toList());
    }

    void verbatim(String... lines) {
        block(Arrays.stream(lines)
                .map(line -> line.isEmpty() ? line : INDENT + line)
                .toList());
    }

    /** The headings stand between bars. Whole numbers get separators, and columns of figures are set to the right. */
    <T> void table(String headings, List<T> items, Function<T, List<Object>> toRow) {
        List<List<Object>> rows = items.stream().map(toRow).toList();
        String[] names = headings.split("\\|", -1);
        Table table = new Table(3);
        for (int i = 0; i < names.length; i++) {
            int column = i;
            List<String> cells = rows.stream().map(row -> cell(row.get(column))).toList();
            boolean figures = cells.stream().allMatch(FIGURE.asMatchPredicate());
            table.column(names[i], figures ? Align.RIGHT : Align.LEFT, 0, cells.stream());
        }
        verbatim(table.lines().toArray(String[]::new));
    }

    void report(Report report) {
        out.println();
        TextReport.write(report, out);
    }

    void findings(List<Finding> findings) {
        for (Finding finding : findings) {
            text(
                    "The report says %s (%s): %s",
                    Text.label(finding.kind()), Text.label(finding.severity()), finding.evidence());
        }
    }

    /** The id's three parts, to stand under {@link Ids#PARTS}. */
    static String parts(Oid id) {
        String hex = id.toString();
        return hex.substring(0, 8) + " " + hex.substring(8, 18) + " " + hex.substring(18);
    }

    static String percent(long part, long whole) {
        return String.format(Locale.ROOT, "%.1f%%", 100.0 * part / Math.max(1, whole));
    }

    static String seconds(Duration duration) {
        return String.format(Locale.ROOT, "%.2f s", duration.toMillis() / 1000.0);
    }

    /** The path as it can be pasted into a shell. */
    static String shellWord(Path path) {
        String text = path.toString();
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    private static String cell(Object value) {
        if (value instanceof Integer || value instanceof Long) {
            return String.format(Locale.ROOT, "%,d", ((Number) value).longValue());
        }
        return value instanceof Oid id
                ? parts(id)
                : value instanceof Enum<?> name ? Text.label(name) : value.toString();
    }

    private void block(List<String> lines) {
        if (begun) {
            out.println();
        }
        begun = true;
        lines.forEach(line -> out.println(Text.printable(line)));
        out.flush();
    }
}
