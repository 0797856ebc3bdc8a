package dev.oidproxy.audit.log;

import dev.oidproxy.objectid.IdText;
import java.io.StringReader;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tools.jackson.core.JacksonException;

/**
 * How a list of ids is laid out, as its first lines show.
 *
 * @param preamble how many lines come before the first id: a title, a header, blank lines
 * @param column of a table, from 0
 */
record IdListLayout(Form form, int preamble, char separator, int column) {
    private static final int MAX_TITLE_LINES = 10;
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

    /** Archives, BSON and workbooks all have a zero byte this early. */
    private static final int SIGNATURE = 16;

    /** The best name first. */
    private static final List<String> HEADINGS = List.of("_id", "_id.$oid", "id", "objectid", "oid");

    private static final Pattern FILLER = Pattern.compile("[\\s\\h\\[\\],;\"\\ufeff\\x1a]*+((#|//|```).*)?");
    private static final Pattern JSON_OVER_LINES =
            Pattern.compile("\\s*+(\\[\\s*+(\"|\\{\\s*+\"(?!_id\"\\s*+:\\s*+ObjectId))|\\{\\h*+\\R\\s*+\")");

    /** A damaged first id must not pass for a title. */
    private static final Pattern LIKE_AN_ID =
            Pattern.compile("\\p{XDigit}{11}|^\\h*+(\\{|ObjectId\\(|\\p{XDigit}++\\h*+$)");

    enum Form {
        /** One id or one document a line. */
        LINES,
        /** An array, or documents that span lines. */
        JSON,
        TABLE
    }

    static IdListLayout of(String head, String name) throws IdList.BadInput {
        if (head.chars().limit(SIGNATURE).anyMatch(c -> c == 0)) {
            throw new IdList.BadInput(name + " is not text; unpack it, or export the ids with mongoexport, as UTF-8");
        }
        List<String> lines = head.lines().toList();
        int titles = 0;
        for (int at = 0; at < lines.size() && titles <= MAX_TITLE_LINES; at++) {
            String line = lines.get(at);
            if (startsJson(line)
                    && JSON_OVER_LINES
                            .matcher(String.join("\n", lines.subList(at, lines.size())))
                            .lookingAt()) {
                return new IdListLayout(Form.JSON, at, ',', 0);
            }
            if (isFiller(line)) {
                continue;
            }
            if (IdText.parse(line).isPresent() || startsJson(line)) {
                return lines(at);
            }
            Optional<IdListLayout> table = table(lines, at, name);
            if (table.isPresent()) {
                return table.get();
            }
            if (LIKE_AN_ID.matcher(line).find()) {
                return lines(at);
            }
            titles++;
        }
        // Read from the top, the first line that is not an id gets the blame.
        return lines(0);
    }

    /** Blank, a comment, a spreadsheet's empty row, or a bracket around the list. */
    static boolean isFiller(String line) {
        return FILLER.matcher(line).matches();
    }

    /** Files that were joined repeat their header. */
    static boolean isHeading(String cell) {
        return HEADINGS.contains(heading(cell));
    }

    private static Optional<IdListLayout> table(List<String> lines, int at, String name) throws IdList.BadInput {
        if (isHeading(lines.get(at).replace("\"", ""))) {
            return Optional.of(lines(at + 1));
        }
        for (char separator : SEPARATORS) {
            List<String> cells = firstRow(lines.subList(at, lines.size()), separator);
            if (cells.size() < 2) {
                continue;
            }
            int[] withIds = IntStream.range(0, cells.size())
                    .filter(column -> IdText.parse(cells.get(column)).isPresent())
                    .toArray();
            if (withIds.length > 1) {
                throw new IdList.BadInput(name + ", line " + (at + 1) + ": " + withIds.length
                        + " columns hold ObjectIds; put one id on a line, or add a header that calls one column _id");
            }
            if (withIds.length == 1) {
                return Optional.of(new IdListLayout(Form.TABLE, at, separator, withIds[0]));
            }
            List<String> headings = cells.stream().map(IdListLayout::heading).toList();
            Optional<String> best = HEADINGS.stream().filter(headings::contains).findFirst();
            if (best.isPresent()) {
                return Optional.of(new IdListLayout(Form.TABLE, at + 1, separator, headings.indexOf(best.get())));
            }
        }
        return Optional.empty();
    }

    private static List<String> firstRow(List<String> lines, char separator) {
        try (CsvRows rows = new CsvRows(new StringReader(String.join("\n", lines)), separator)) {
            return rows.next();
        } catch (JacksonException notWithThisSeparator) {
            return List.of();
        }
    }

    private static boolean startsJson(String line) {
        return line.stripLeading().startsWith("{") || line.stripLeading().startsWith("[");
    }

    private static String heading(String cell) {
        return cell.strip().toLowerCase(Locale.ROOT);
    }

    private static IdListLayout lines(int preamble) {
        return new IdListLayout(Form.LINES, preamble, ',', 0);
    }
}
