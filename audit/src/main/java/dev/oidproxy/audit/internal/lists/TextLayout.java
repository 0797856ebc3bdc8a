package dev.oidproxy.audit.internal.lists;

import dev.oidproxy.objectid.IdText;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * How a text is laid out, as its first lines show.
 *
 * @param preamble how many lines come before the first id: a title, a header, blank lines
 * @param column null unless it is a table
 */
record TextLayout(int preamble, @Nullable Column column) {
    /** How mongoexport writes an ObjectId in CSV, and no shell or driver does: without quotes. */
    private static final Pattern EXPORTED_ID = Pattern.compile("ObjectId\\(\\p{XDigit}");

    /** A damaged first id must not pass for a title. */
    private static final Pattern LIKE_AN_ID =
            Pattern.compile("\\p{XDigit}{11}|^\\h*+(\\{|ObjectId\\(|\\p{XDigit}++\\h*+$)");

    private static final int MAX_TITLE_LINES = 10;
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

    /** Workbooks and most other binary files have a zero byte this early. */
    private static final int SIGNATURE = 16;

    /** The best name first. */
    private static final List<String> HEADINGS = List.of("_id", "_id.$oid", "id", "objectid", "oid");

    private static final Pattern FILLER = Pattern.compile("[\\s\\h\\[\\],;\"\\ufeff\\x1a]*+((#|//|```).*)?");
    private static final Pattern PROMPT = Pattern.compile("[\\w\\h:\\[\\]-]*+>\\h*+(db[.\\[].*|use\\h.*|it\\h*+)?");
    private static final Pattern STARTS_VALUES = Pattern.compile("\\s*+(\\{|\\[|/\\*)");
    private static final Pattern FIELD_NAME = Pattern.compile("[\\w.]++");

    /**
     * The column to read.
     *
     * @param index from 0
     * @param heading empty if the table has no header
     * @param typed whether mongoexport wrote it, so that what is not marked as an ObjectId is none
     */
    record Column(char separator, int index, String heading, boolean typed) {
        boolean holdsReferences() {
            return !heading.isEmpty() && !isHeading(heading);
        }
    }

    static TextLayout of(String head, String name) throws BadFile {
        if (head.chars().limit(SIGNATURE).anyMatch(c -> c == 0)) {
            throw new BadFile(name + " is not text, BSON or a mongodump archive; save it as CSV or JSON, in UTF-8");
        }
        List<String> lines = head.lines().toList();
        List<String> titles = new ArrayList<>();
        boolean exported = EXPORTED_ID.matcher(head).find();
        for (int at = 0; at < lines.size() && titles.size() <= MAX_TITLE_LINES; at++) {
            String line = lines.get(at);
            if (STARTS_VALUES.matcher(line).lookingAt()) {
                return new TextLayout(at, null);
            }
            if (isFiller(line)) {
                continue;
            }
            if (IdText.parse(line).isPresent()) {
                // An id and a comma may also be the first row of a table, with its other cells empty.
                Optional<TextLayout> row =
                        table(lines, at, titles, exported, name).filter(TextLayout::hasHeader);
                if (row.isPresent()) {
                    return row.get();
                }
                boolean headed = exported
                        && titles.size() == 1
                        && FIELD_NAME.matcher(titles.get(0)).matches();
                return new TextLayout(at, headed ? new Column(',', 0, titles.get(0), false) : null);
            }
            if (isHeading(line.replace("\"", ""))) {
                return new TextLayout(at + 1, exported ? new Column(',', 0, "_id", true) : null);
            }
            Optional<TextLayout> table = table(lines, at, titles, exported, name);
            if (table.isPresent()) {
                return table.get();
            }
            if (LIKE_AN_ID.matcher(line).find()) {
                return new TextLayout(at, null);
            }
            titles.add(line);
        }
        if (!titles.isEmpty() && titles.stream().allMatch(TextLayout::isRow)) {
            throw BadFile.atLine(
                    name,
                    lines.indexOf(titles.get(0)) + 1L,
                    "no column is called _id, and none begins with an ObjectId; export that field too");
        }
        // Read from the top, the first line that is not an id gets the blame.
        return new TextLayout(0, null);
    }

    /** Blank, a comment, a spreadsheet's empty row, or a shell's prompt with its command. */
    static boolean isFiller(String line) {
        return FILLER.matcher(line).matches() || PROMPT.matcher(line).matches();
    }

    /** Files that were joined repeat their header. */
    static boolean isHeading(String cell) {
        return HEADINGS.contains(heading(cell));
    }

    private boolean hasHeader() {
        return column != null && !column.heading().isEmpty();
    }

    private static boolean isRow(String line) {
        return SEPARATORS.stream()
                .anyMatch(separator -> firstRow(line, separator).size() > 1);
    }

    private static Optional<TextLayout> table(
            List<String> lines, int at, List<String> titles, boolean exported, String name) throws BadFile {
        for (char separator : SEPARATORS) {
            List<String> cells = firstRow(String.join("\n", lines.subList(at, lines.size())), separator);
            if (cells.size() < 2) {
                continue;
            }
            int[] withIds = IntStream.range(0, cells.size())
                    .filter(column -> IdText.parse(cells.get(column)).isPresent())
                    .toArray();
            if (withIds.length > 1) {
                throw BadFile.atLine(
                        name,
                        at + 1,
                        withIds.length + " columns hold ObjectIds; put one id on a line, or add a header that calls"
                                + " one column _id");
            }
            if (withIds.length == 1) {
                String heading = titles.stream()
                        .map(title -> firstRow(title, separator))
                        .filter(row -> row.size() == cells.size())
                        .map(row -> row.get(withIds[0]).strip())
                        .filter(cell -> !cell.isEmpty())
                        .reduce("", (earlier, later) -> later);
                return Optional.of(new TextLayout(at, new Column(separator, withIds[0], heading, false)));
            }
            List<String> headings = cells.stream().map(TextLayout::heading).toList();
            Optional<String> best = HEADINGS.stream().filter(headings::contains).findFirst();
            if (best.isPresent()) {
                boolean typed = exported && best.get().equals("_id");
                Column column = new Column(separator, headings.indexOf(best.get()), best.get(), typed);
                return Optional.of(new TextLayout(at + 1, column));
            }
        }
        return Optional.empty();
    }

    private static List<String> firstRow(String text, char separator) {
        try (CsvRows rows = new CsvRows(new StringReader(text), separator)) {
            return rows.next();
        } catch (JacksonException notWithThisSeparator) {
            return List.of();
        }
    }

    private static String heading(String cell) {
        return cell.strip().toLowerCase(Locale.ROOT);
    }
}
