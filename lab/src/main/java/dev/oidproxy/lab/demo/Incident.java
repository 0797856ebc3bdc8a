package dev.oidproxy.lab.demo;

import com.mongodb.client.model.Sorts;
import dev.oidproxy.lab.internal.Terminal;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** Loss, diagnosis and recovery, with no proxy. What each command prints is checked against the two collections. */
final class Incident {
    /** Stands for the connection string, which may have a password. */
    private static final String URI = "\"$URI\"";

    private final Stage stage;
    private final Terminal terminal;
    private final Screen screen;
    private final String source;
    private final String copy;

    Incident(Stage stage, Terminal terminal, Screen screen) {
        this.stage = stage;
        this.terminal = terminal;
        this.screen = screen;
        this.source = URI + " --ns " + stage.databaseName() + "." + Loss.SOURCE;
        this.copy = "--copy " + URI + " --copy-ns " + stage.databaseName() + "." + Loss.COPY;
    }

    void play() throws IOException {
        Set<Oid> lost = lose();
        diagnose();
        list(lost);
        recover();
        check();
    }

    private Set<Oid> lose() throws IOException {
        screen.heading("1. Documents go missing");
        screen.text(
                "There is no proxy. Five writers insert into %s: three processes with drivers, one of them %d s slow, and"
                        + " two that leave the id to the server, one of them in %s. A job copies what is new to %s:",
                Loss.SOURCE, Skew.SECONDS_BEHIND, stage.hasTransactions() ? "transactions" : "batches", Loss.COPY);
        screen.verbatim(Poller.Query.SORTED.text);
        Loss.happen(stage);
        Set<Oid> lost = new HashSet<>(stage.sorted(Loss.SOURCE));
        int stored = lost.size();
        stage.sorted(Loss.COPY).forEach(lost::remove);
        screen.text(
                "The job has caught up and saw no error, yet its copy lacks %,d of %,d documents (%s).",
                lost.size(), stored, Screen.percent(lost.size(), stored));
        return lost;
    }

    private void diagnose() throws IOException {
        screen.heading("2. Ask the database what happened");
        String report = run("report " + source + " " + copy, "").out();
        screen.verbatim(report.lines()
                .takeWhile(line -> !line.equals("Findings"))
                .collect(Collectors.joining("\n"))
                .strip()
                .split("\n", -1));
        screen.text("The report goes on with each finding, namespace and generator.");
    }

    private void list(Set<Oid> lost) throws IOException {
        screen.heading("3. Which documents, and why");
        Set<Oid> atRisk = ids(rows(run("export " + source + " --at-risk", "")));
        screen.text(
                "With no look at the copy, that lists %,d documents as at risk. Of the %,d lost ones, %,d are among them.",
                atRisk.size(),
                lost.size(),
                lost.stream().filter(atRisk::contains).count());

        List<Document> missed = rows(run("export " + source + " --missed " + copy, ""));
        List<List<Document>> byCause =
                missed.stream().collect(Collectors.groupingBy(row -> row.getString("cause"))).values().stream()
                        .sorted(Comparator.comparingInt(rows -> -rows.size()))
                        .toList();
        screen.table("cause|documents|for example|overtaken by", byCause, rows -> {
            Document first = rows.get(0);
            return List.of(first.getString("cause"), rows.size(), first.getString("id"), first.get("overtakenBy", "-"));
        });
        screen.text(
                "With the copy it lists %,d, which are %s.",
                missed.size(), ids(missed).equals(lost) ? "exactly the lost ones" : "NOT the lost ones");
    }

    private void recover() throws IOException {
        screen.heading("4. Get them back");
        Terminal.Output output = run(
                "export " + source + " --missed " + copy + " --documents",
                " | mongoimport --uri " + URI + " --db " + stage.databaseName() + " --collection " + Loss.COPY);
        List<RawBsonDocument> documents =
                output.out().lines().map(RawBsonDocument::parse).toList();
        if (!documents.isEmpty()) {
            stage.change(() -> Loss.collection(stage, Loss.COPY).insertMany(documents));
        }
        screen.text(
                "That printed %,d documents. The demo inserted them itself, so that it needs no mongoimport.",
                documents.size());
    }

    private void check() throws IOException {
        screen.heading("5. Check the copy");
        List<String> said =
                run("export " + source + " --missed " + copy, "").err().lines().toList();
        screen.verbatim(said.get(said.size() - 1));
        if (!bytes(Loss.SOURCE).equals(bytes(Loss.COPY))) {
            throw new IOException("the copy still differs from its source");
        }
        screen.text(
                "The copy is whole again: it equals its source byte for byte. To keep it so, move the job to a change"
                        + " stream, or put it behind the proxy's fence:");
        screen.verbatim("./oidproxy demo poller");
    }

    /** Shows a command, whose words have no space in them, and runs it. */
    private Terminal.Output run(String line, String shownAfter) throws IOException {
        screen.verbatim(("$ ./oidproxy " + line + shownAfter)
                .replaceAll(" (--copy |\\| )", " \\\\\n    $1")
                .split("\n", -1));
        return terminal.run(Stream.of(line.split(" "))
                .map(word -> word.equals(URI) ? stage.uri() : word)
                .toList());
    }

    private List<ByteBuffer> bytes(String collection) {
        return Loss.collection(stage, collection)
                .find()
                .sort(Sorts.ascending("_id"))
                .map(document -> document.getByteBuffer().asNIO())
                .into(new ArrayList<>());
    }

    private static List<Document> rows(Terminal.Output output) {
        return output.out().lines().map(Document::parse).toList();
    }

    private static Set<Oid> ids(List<Document> rows) {
        return rows.stream().map(row -> Oid.parse(row.getString("id"))).collect(Collectors.toSet());
    }
}
