package dev.oidproxy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A command that ran in this JVM. */
record Invocation(int status, String out, String err) {
    static Invocation of(String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(new PrintWriter(out), new PrintWriter(err), args);
        return new Invocation(status, out.toString(), err.toString());
    }

    /** Runs a command that a finding advises. Its words must have no quote in them. */
    static Invocation advised(JsonNode finding, int number) {
        String line = finding.get("commands").get(number).get("line").asString();
        return of(Pattern.compile("'[^']*'|\\S+")
                .matcher(line)
                .results()
                .skip(1)
                .map(word -> word.group().replace("'", ""))
                .toArray(String[]::new));
    }

    /** Runs a printed command with the words that a real shell makes of it. */
    static Invocation throughShell(String line) throws IOException {
        Process shell = new ProcessBuilder("sh", "-c", "oidproxy() { printf '%s\\n' \"$@\"; }; " + line).start();
        return of(
                new String(shell.getInputStream().readAllBytes(), UTF_8).lines().toArray(String[]::new));
    }

    List<JsonNode> rows() {
        return out.lines().map(JsonMapper.shared()::readTree).toList();
    }

    /** The first of its kind in a JSON report. */
    JsonNode finding(String kind) {
        return json().get("findings")
                .valueStream()
                .filter(finding -> finding.get("kind").asString().equals(kind))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + kind + " in " + out + err));
    }

    JsonNode json() {
        return JsonMapper.shared().readTree(out);
    }
}
