package dev.oidproxy.audit.internal.lists;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.objectid.IdText;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.input.ProxyReader;
import tools.jackson.core.JacksonException;

/** Reads the ids in one column of a CSV file. */
final class Table {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?[0-9]{1,19}");
    private static final Pattern DAMAGED_ID = Pattern.compile("(?i)\\h*+(Obj|\\p{XDigit}{20,28}\\h*+$)");

    /** A spreadsheet's last row must not pass for a document whose id is a string. */
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

    private final String name;
    private final TextLayout.Column column;
    private final TextFile.Listener listener;
    private long line;

    Table(String name, TextLayout.Column column, TextFile.Listener listener) {
        this.name = name;
        this.column = column;
        this.listener = listener;
    }

    void read(Reader text, long linesBefore) throws IOException {
        sayWhichColumn();
        line = linesBefore + 1;
        try (CsvRows rows = new CsvRows(bounded(text), column.separator())) {
            for (List<String> row = rows.next(); !row.isEmpty(); row = rows.next()) {
                accept(row);
                line += 1
                        + row.stream()
                                .flatMapToInt(String::chars)
                                .filter(c -> c == '\n')
                                .count();
            }
        } catch (JacksonException e) {
            throw e.getCause() instanceof IOException cause
                    ? cause
                    : bad("not valid CSV: a quoted cell is not closed, or text follows its closing quote");
        }
    }

    private void sayWhichColumn() {
        if (column.holdsReferences()) {
            listener.note("The file has no _id column, so the column '" + column.heading() + "' was read. Its ids may"
                    + " be references: each counts once, and their order was not checked. If they are the documents'"
                    + " own, call the column _id.");
        } else if (column.heading().isEmpty()) {
            listener.note("The file has no header, so column " + (column.index() + 1) + " was read as _id.");
        } else if (!column.heading().startsWith("_id")) {
            listener.note("The column '" + column.heading() + "' was read as _id.");
        }
    }

    private void accept(List<String> row) throws IOException {
        String cell = row.size() > column.index() ? row.get(column.index()) : "";
        Optional<Oid> id = IdText.parse(cell);
        if (id.isEmpty()) {
            acceptOther(cell.strip(), row);
        } else if (column.holdsReferences()) {
            listener.reference(id.get());
        } else if (column.typed() && Oid.isHex(cell)) {
            listener.hexString(id.get());
        } else {
            listener.objectId(id.get());
        }
    }

    private void acceptOther(String cell, List<String> row) throws IOException {
        if (TextLayout.isFiller(String.join("", row))
                || TextLayout.isHeading(cell)
                || (column.holdsReferences() && (cell.isEmpty() || cell.equals(column.heading())))) {
            return;
        }
        if (cell.isEmpty()) {
            throw bad("the row has no id in column " + (column.index() + 1));
        }
        if (TOTAL.matcher(cell).matches()) {
            throw bad("'" + cell + "' is no id; delete the row of totals");
        }
        if (!column.typed() || DAMAGED_ID.matcher(cell).lookingAt()) {
            throw bad(IdText.complaint(cell));
        }
        listener.otherType(WHOLE_NUMBER.matcher(cell).matches() ? IdType.INT : IdType.STRING, line);
    }

    private BadFile bad(String reason) {
        return BadFile.atLine(name, line, reason);
    }

    /** Fails at a line that is too long, before it has filled the memory. */
    private Reader bounded(Reader text) {
        return new ProxyReader(text) {
            private long length;

            @Override
            public int read(char[] chars, int offset, int most) throws IOException {
                int count = super.read(chars, offset, most);
                for (int i = offset; i < offset + count; i++) {
                    length = chars[i] == '\n' || chars[i] == '\r' ? 0 : length + 1;
                }
                if (length > TextFile.MAX_LINE) {
                    throw bad(TextFile.TOO_LONG);
                }
                return count;
            }
        };
    }
}
