package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.Table;
import dev.oidproxy.audit.internal.Table.Align;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.verify.Differences.Bypass;
import dev.oidproxy.sources.internal.verify.Differences.Namespace;
import dev.oidproxy.sources.internal.verify.Differences.Status;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;

/** What a {@link Verification} found, as text or JSON. */
public final class Result {
    private static final int ROWS = 20;

    private final String database;
    private final Window window;
    private final Differences differences;
    private final List<Bypass> bypasses;
    private final List<String> notes;

    Result(String database, Window window, Differences differences, List<Bypass> bypasses, List<String> notes) {
        this.database = database;
        this.window = window;
        this.differences = differences;
        this.bypasses = bypasses;
        this.notes = notes;
    }

    public boolean hasDifferences() {
        return differences.total(Namespace::differences) > 0;
    }

    public void writeText(PrintWriter out) {
        List<String> lines = new ArrayList<>();
        lines.add(verdict());
        lines.add("Checked " + Words.count(differences.namespaces.size(), "collection") + " of " + database + " for "
                + window + ".");
        addNamespaces(lines);
        addBypasses(lines);
        lines.add("");
        notes.forEach(note -> lines.add("- " + note));
        lines.stream().map(Text::printable).forEach(out::println);
    }

    public void writeJson(PrintWriter out) {
        try (JsonGenerator json = DifferenceRows.generator(out)) {
            json.writeStartObject()
                    .writeStringProperty("verdict", verdict())
                    .writeStringProperty("database", database)
                    .writeStringProperty("from", Micros.instant(window.from()).toString())
                    .writeStringProperty("to", Micros.instant(window.to()).toString());
            writeCounts(json, differences::total);
            json.writeArrayPropertyStart("namespaces");
            for (Namespace namespace : differences.namespaces) {
                json.writeStartObject().writeStringProperty("ns", namespace.ns);
                writeCounts(json, figure -> figure.applyAsLong(namespace));
                json.writeEndObject();
            }
            json.writeEndArray().writeArrayPropertyStart("writers");
            bypasses.forEach(bypass -> json.writeStartObject()
                    .writeStringProperty("generator", Oid.generatorHex(bypass.generator()))
                    .writeStringProperty("ns", bypass.ns())
                    .writeNumberProperty("count", bypass.count())
                    .writeStringProperty("since", bypass.since().toString())
                    .writeStringProperty("until", bypass.until().toString())
                    .writeStringProperty("origin", Text.label(bypass.origin()))
                    .writeStringProperty("app", bypass.app())
                    .writeEndObject());
            json.writeEndArray().writeArrayPropertyStart("notes");
            notes.forEach(json::writeString);
            json.writeEndArray().writeEndObject();
        }
        out.println();
    }

    private static void writeCounts(JsonGenerator json, ToLongFunction<ToLongFunction<Namespace>> sum) {
        json.writeNumberProperty("checked", sum.applyAsLong(namespace -> namespace.checked));
        for (Status status : Status.values()) {
            json.writeNumberProperty(Text.label(status), sum.applyAsLong(namespace -> namespace.count(status)));
        }
        json.writeNumberProperty("undecided", sum.applyAsLong(namespace -> namespace.undecided));
    }

    private String verdict() {
        long checked = differences.total(namespace -> namespace.checked);
        if (!hasDifferences()) {
            return checked == 0
                    ? "No difference, but the log has no ObjectId that could be looked for."
                    : "No difference between the database and the " + Words.count(checked, "logged document")
                            + " that could be checked.";
        }
        List<String> parts = new ArrayList<>();
        for (Status status : Status.values()) {
            long count = differences.total(status);
            if (count > 0) {
                parts.add(Words.number(count) + " " + Text.label(status) + " (" + meaning(status) + ")");
            }
        }
        return "The database differs from the log: " + String.join(", ", parts) + ".";
    }

    private static String meaning(Status status) {
        return switch (status) {
            case ABSENT -> "stored, now gone";
            case UNLOGGED -> "written round the proxy";
            case PRESENT -> "unconfirmed, but there";
        };
    }

    private void addNamespaces(List<String> lines) {
        List<Namespace> all = differences.namespaces.stream()
                .filter(namespace -> namespace.checked + namespace.differences() > 0)
                .sorted(Comparator.comparingLong(Namespace::differences)
                        .thenComparingLong(namespace -> namespace.checked)
                        .reversed())
                .toList();
        List<Namespace> rows = all.stream().limit(ROWS).toList();
        Table table = new Table(2)
                .column("namespace", Align.LEFT, 0, rows.stream().map(row -> row.ns))
                .column("checked", Align.RIGHT, 0, rows.stream().map(row -> Words.number(row.checked)));
        for (Status status : Status.values()) {
            table.column(Text.label(status), Align.RIGHT, 0, rows.stream().map(row -> Words.number(row.count(status))));
        }
        add(lines, table, all.size());
    }

    private void addBypasses(List<String> lines) {
        List<Bypass> rows = bypasses.stream().limit(ROWS).toList();
        Stream<String> generators = rows.stream().map(row -> Oid.generatorHex(row.generator()));
        Table table = new Table(2)
                .column("generator", Align.LEFT, 0, generators)
                .column("namespace", Align.LEFT, 0, rows.stream().map(Bypass::ns))
                .column("unlogged", Align.RIGHT, 0, rows.stream().map(row -> Words.number(row.count())))
                .column("since (UTC)", Align.LEFT, 0, rows.stream().map(row -> Times.period(row.since(), row.until())))
                .column("who", Align.LEFT, 0, rows.stream().map(Result::who));
        add(lines, table, bypasses.size());
    }

    private static String who(Bypass bypass) {
        return switch (bypass.origin()) {
            case CLIENT ->
                (bypass.app() == null ? "a process that" : bypass.app() + ", which") + " also uses the proxy";
            case SERVER -> "the server, for a direct write or a $merge or $out";
            case PROXY -> "a proxy: a copy of its document, or a lost record";
            case NONE, UNKNOWN -> "never seen in the log";
        };
    }

    private static void add(List<String> lines, Table table, int rows) {
        if (rows > 0) {
            lines.add("");
            lines.addAll(table.lines());
        }
        if (rows > ROWS) {
            lines.add("and " + Words.number(rows - ROWS) + " more, which --format json lists");
        }
    }
}
