package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.bson.types.ObjectId;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What {@code export --missed} lists, to be compared with what a reader really lost. */
public record MissedRows(List<JsonNode> rows) {
    public static MissedRows of(Path... logs) {
        Stream<String> arguments =
                Stream.concat(Stream.of("export", "--missed"), Stream.of(logs).map(Path::toString));
        return new MissedRows(TestCli.output(arguments.toArray(String[]::new))
                .lines()
                .map(JsonMapper.shared()::readTree)
                .toList());
    }

    public MissedRows by(String reader) {
        return new MissedRows(rows.stream()
                .filter(row -> row.get("reader").asString().equals(reader))
                .toList());
    }

    public List<JsonNode> certain() {
        return rows.stream()
                .filter(row -> row.get("missed").asString().equals("certain"))
                .toList();
    }

    /** Each lost document has a row, by its id or within a range, and no row that says {@code certain} is false. */
    public void assertTrueTo(NavigableSet<ObjectId> lost) {
        Set<ObjectId> unnamed = new TreeSet<>(lost);
        rows.forEach(row -> within(row, lost).forEach(unnamed::remove));
        assertThat(unnamed.stream().limit(10))
                .as("the first of %d unnamed among %d lost", unnamed.size(), lost.size())
                .isEmpty();
        assertThat(certain().stream()
                        .filter(row ->
                                within(row, lost).size() < row.get("count").asInt())
                        .limit(3))
                .as("certain, but not lost")
                .isEmpty();
    }

    private static Set<ObjectId> within(JsonNode row, NavigableSet<ObjectId> ids) {
        boolean range = row.get("id").isNull();
        return ids.subSet(
                new ObjectId(row.get(range ? "from" : "id").asString()),
                true,
                new ObjectId(row.get(range ? "to" : "id").asString()),
                true);
    }
}
