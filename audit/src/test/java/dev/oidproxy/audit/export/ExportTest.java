package dev.oidproxy.audit.export;

import static dev.oidproxy.audit.Outcome.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.log.LogReader;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class ExportTest {
    private static final List<Path> SAMPLE = List.of(Path.of("src/test/resources/format-1"));

    private final List<String> warnings = new ArrayList<>();

    private List<String> export(Rows.Format format) throws IOException {
        return export(ns -> true, EnumSet.allOf(Outcome.class), format);
    }

    private List<String> export(Predicate<String> namespaces, Set<Outcome> outcomes, Rows.Format format)
            throws IOException {
        StringWriter out = new StringWriter();
        Export.write(SAMPLE, namespaces, outcomes, format, out, warnings::add);
        return out.toString().lines().toList();
    }

    @Test
    void eachDocumentIsALineWithItsFinalOutcome() throws IOException {
        List<String> lines = export(Rows.Format.JSON);

        assertThat(lines.get(2)).isEqualTo("""
                {"id":"6acc348d0a1b2c3d4e00000c","ns":"shop.orders","origin":"proxy","outcome":"stored",\
                "generator":"0a1b2c3d4e","app":"shop","driver":"nodejs","client":"10.0.0.5:50412",\
                "time":"2026-10-12T01:14:53.001000Z"}""");
        assertThat(lines.get(4)).startsWith("{\"id\":null,");
        assertThat(lines)
                .extracting(line ->
                        JsonMapper.shared().readTree(line).get("outcome").asString())
                .containsExactly(
                        "stored",
                        "stored",
                        "stored",
                        "failed",
                        "unconfirmed",
                        "unconfirmed",
                        "stored",
                        "unconfirmed",
                        "stored");
    }

    @Test
    void whatTheLogLacksIsSaid() throws IOException {
        export(Rows.Format.JSON);
        assertThat(String.join("\n", warnings)).contains("documents lost from it: 12", "could not read");
    }

    @Test
    void csvHasAHeaderAndOnlyWhatWasSelected() throws IOException {
        assertThat(export("shop.orders"::equals, Set.of(FAILED), Rows.Format.CSV))
                .containsExactly(
                        "id,ns,origin,outcome,generator,app,driver,client,time",
                        "6acc348d25e7f1e741ffffff,shop.orders,client,failed,25e7f1e741,"
                                + "\"'=caf\u00e9 \"\"1\"\"\\\\u001b[2J\",,[::1]:40000,2026-10-12T01:14:53.002000Z");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {"+1|'+1", "-1|'-1", "@x|'@x", "a;=1|a;'=1", "a-b|a-b"})
    void noCellBeginsAFormula(String text, String cell) throws IOException {
        List<Event> events = new ArrayList<>();
        LogReader.read(SAMPLE, entry -> events.add(entry.event()), damage -> {}, fraction -> {});
        Event.Write write = (Event.Write) events.get(3);
        StringWriter out = new StringWriter();
        try (Rows rows = new Rows(out, Rows.Format.CSV, List.of("reader"))) {
            rows.write(write, write.runs().get(0), text);
        }
        assertThat(out.toString()).contains(",time,reader\n").endsWith("Z," + cell + "\n");
    }
}
