package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What {@code verify --list --format json} printed. */
record Verified(int status, List<JsonNode> rows, JsonNode summary) {
    static Verified of(Path log, String uri, String... options) {
        Stream<String> command = Stream.of("verify", log.toString(), "--db", uri, "--list", "--format", "json");
        Invocation run =
                Invocation.of(Stream.concat(command, Stream.of(options)).toArray(String[]::new));
        assertThat(run.status()).as(run.err()).isIn(Exit.OK, Exit.FOUND);
        return new Verified(
                run.status(),
                run.out().lines().map(JsonMapper.shared()::readTree).toList(),
                JsonMapper.shared().readTree(run.err()));
    }

    /** A row without an id stands as its count. */
    List<String> ids(String status) {
        return rows.stream()
                .filter(row -> row.get("status").asString().equals(status))
                .map(row -> row.get(row.get("id").isNull() ? "count" : "id").asString())
                .toList();
    }

    long count(String field) {
        return summary.get(field).asLong();
    }

    String notes() {
        return summary.get("notes").toString();
    }
}
