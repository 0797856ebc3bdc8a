package dev.oidproxy.audit.internal.lists;

import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.dataformat.csv.CsvFactory;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvSchema;

/** The rows of a table whose columns are not known in advance. */
final class CsvRows implements AutoCloseable {
    private static final CsvMapper CSV = new CsvMapper(CsvFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(TextFile.MAX_LINE)
                    .build())
            .build());

    private final JsonParser parser;

    CsvRows(Reader text, char separator) {
        parser = CSV.reader(CsvSchema.emptySchema().withColumnSeparator(separator))
                .createParser(text);
    }

    /** Empty at the end; a blank line is a row of one empty cell. */
    List<String> next() {
        List<String> row = new ArrayList<>();
        if (parser.nextToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                row.add(parser.getString());
            }
        }
        return row;
    }

    @Override
    public void close() {
        parser.close();
    }
}
