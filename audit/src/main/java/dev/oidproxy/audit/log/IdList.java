package dev.oidproxy.audit.log;

import dev.oidproxy.objectid.IdText;
import dev.oidproxy.objectid.Oid;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ProxyReader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Streams the ids of a list, in order: one a line in any usual spelling, or mongoexport's JSON or CSV. */
public final class IdList {
    /** Enough for MongoDB's largest document as JSON. */
    static final int MAX_LINE = 24 << 20;

    private static final int HEAD = 256 * 1024;
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();
    private static final Pattern SHELL_DOCUMENT =
            Pattern.compile("[\\[\\h]*+\\{\\h*+\"?_id\"?\\h*+:\\h*+(ObjectId\\([^)]*+\\))[\\h},\\]]*+");
    private static final String ONLY_OBJECT_IDS =
            "; to leave such documents out, give mongoexport --query '{\"_id\":{\"$type\":\"objectId\"}}'";

    private final String name;
    private final Consumer<Oid> ids;
    private long line;

    /** The text is not a list of ids. The message names the line. */
    public static final class BadInput extends IOException {
        private static final long serialVersionUID = 1L;

        BadInput(String message) {
            super(message);
        }
    }

    private IdList(String name, Consumer<Oid> ids) {
        this.name = name;
        this.ids = ids;
    }

    public static void read(Path file, Consumer<Oid> ids) throws IOException {
        if (Files.isDirectory(file)) {
            throw new BadInput(file + " is a directory; a list of ids is one file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            read(in, file.toString(), ids);
        }
    }

    /** The name stands for the stream in messages. */
    public static void read(InputStream in, String name, Consumer<Oid> ids) throws IOException {
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        String charset = Objects.requireNonNullElse(bytes.getBOMCharsetName(), "UTF-8");
        new IdList(name, ids).read(new BufferedReader(new InputStreamReader(bytes, charset)));
    }

    private void read(BufferedReader text) throws IOException {
        char[] head = new char[HEAD];
        text.mark(HEAD + 1);
        IdListLayout layout = IdListLayout.of(new String(head, 0, IOUtils.read(text, head)), name);
        text.reset();
        BufferedReader lines = layout.form() == IdListLayout.Form.JSON ? text : new BufferedReader(bounded(text));
        for (; line < layout.preamble(); line++) {
            lines.readLine();
        }
        switch (layout.form()) {
            case LINES -> readLines(lines);
            case JSON -> readJson(JSON.createParser(ObjectReadContext.empty(), lines), line);
            case TABLE -> readTable(lines, layout);
        }
    }

    private void readLines(BufferedReader lines) throws IOException {
        for (String text = lines.readLine(); text != null; text = lines.readLine()) {
            line++;
            Optional<Oid> id = IdText.parse(text);
            if (id.isPresent()) {
                ids.accept(id.get());
            } else if (!IdListLayout.isFiller(text) && !IdListLayout.isHeading(text)) {
                readDocument(text.strip());
            }
        }
    }

    private void readDocument(String text) throws IOException {
        Matcher shell = SHELL_DOCUMENT.matcher(text);
        if (shell.matches()) {
            accept(shell.group(1));
        } else if (text.startsWith("{")) {
            String document = text.endsWith(",") ? text.substring(0, text.length() - 1) : text;
            readJson(JSON.createParser(ObjectReadContext.empty(), document), line - 1);
        } else {
            accept(text);
        }
    }

    private void readJson(JsonParser json, long linesBefore) throws IOException {
        try (json) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                line = linesBefore + json.currentTokenLocation().getLineNr();
                if (token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
                    accept(token == JsonToken.START_OBJECT ? idOfDocument(json) : json.getString());
                }
            }
        } catch (JacksonException e) {
            line = e.getLocation() == null
                    ? line
                    : linesBefore + Math.max(1, e.getLocation().getLineNr());
            throw unreadable("JSON", e);
        }
    }

    /** Only the top level counts: other fields may hold ObjectIds too. Our own export calls the field {@code id}. */
    private String idOfDocument(JsonParser json) throws BadInput {
        String id = null;
        String otherwise = null;
        for (String field = json.nextName(); field != null; field = json.nextName()) {
            json.nextToken();
            switch (field) {
                case "_id", "$oid" -> id = idOfValue(json);
                case "id" -> otherwise = idOfValue(json);
                default -> json.skipChildren();
            }
        }
        String found = id != null ? id : otherwise;
        if (found == null) {
            throw bad("the document has no _id; export that field too");
        }
        if (IdText.parse(found).isEmpty()) {
            throw bad("the document's id is not an ObjectId" + ONLY_OBJECT_IDS);
        }
        return found;
    }

    /** Empty if the value is neither text nor an {@code $oid}. */
    private static String idOfValue(JsonParser json) {
        if (json.currentToken() == JsonToken.VALUE_STRING) {
            return json.getString();
        }
        String id = "";
        if (json.currentToken() == JsonToken.START_OBJECT) {
            for (String field = json.nextName(); field != null; field = json.nextName()) {
                id = json.nextToken() == JsonToken.VALUE_STRING && field.equals("$oid") ? json.getString() : "";
                json.skipChildren();
            }
        }
        json.skipChildren();
        return id;
    }

    private void readTable(Reader text, IdListLayout layout) throws IOException {
        try (CsvRows rows = new CsvRows(text, layout.separator())) {
            for (List<String> row = rows.next(); !row.isEmpty(); row = rows.next()) {
                line += 1
                        + row.stream()
                                .mapToLong(cell ->
                                        cell.chars().filter(c -> c == '\n').count())
                                .sum();
                String cell = row.size() > layout.column() ? row.get(layout.column()) : "";
                Optional<Oid> id = IdText.parse(cell);
                if (id.isPresent()) {
                    ids.accept(id.get());
                } else if (!IdListLayout.isFiller(String.join("", row)) && !IdListLayout.isHeading(cell)) {
                    throw bad(
                            cell.isBlank()
                                    ? "the row has no id in column " + (layout.column() + 1)
                                    : IdText.complaint(cell));
                }
            }
        } catch (JacksonException e) {
            line++;
            throw unreadable("CSV", e);
        }
    }

    private void accept(String text) throws BadInput {
        ids.accept(IdText.parse(text).orElseThrow(() -> bad(IdText.complaint(text))));
    }

    private IOException unreadable(String format, JacksonException failure) {
        return failure.getCause() instanceof IOException cause
                ? cause
                : bad("not valid " + format + ": " + failure.getOriginalMessage());
    }

    private BadInput bad(String reason) {
        return new BadInput(name + ", line " + line + ": " + reason);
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
                if (length > MAX_LINE) {
                    line++;
                    throw bad("longer than " + (MAX_LINE >> 20) + " MB; export only the _id field");
                }
                return count;
            }
        };
    }
}
