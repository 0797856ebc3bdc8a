package dev.oidproxy.audit.internal.advice;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Finding.Command;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the commands that follow up a finding. All words are as a program gets them, with no quoting.
 *
 * @param source the arguments that name what was read; none if it cannot be read again
 * @param copy the options that name the copy it was compared with
 * @param namespaces the options that chose namespaces
 * @param narrowing the options that chose applications and times
 */
public record Commands(
        Coverage.Kind kind, List<String> source, List<String> copy, List<String> namespaces, List<String> narrowing) {
    private static final String VARIABLE = "env:";

    /** For a source that is no deployment, and so names none. */
    private static final String DATABASE = VARIABLE + "MONGODB_URI";

    private static final List<String> MISSED = List.of("--missed");

    /** The write is in the log of one member, and the read that passed it in that of another. */
    private static final String FLEET_MISSED = "List what readers missed (add any other member's audit directory)";

    public static Commands ofLogs(List<Path> logs) {
        return new Commands(Coverage.Kind.LOG, words(logs), List.of(), List.of(), List.of());
    }

    /** None if one of them is standard input or another pipe. */
    public static List<String> words(List<Path> paths) {
        boolean lasting = paths.stream().allMatch(path -> Files.isDirectory(path) || Files.isRegularFile(path));
        return lasting
                ? paths.stream()
                        .map(path -> (path.toString().startsWith("-") ? "./" : "") + path)
                        .toList()
                : List.of();
    }

    public List<Command> of(Finding finding) {
        List<String> ns = finding.namespaces().stream()
                .filter(name -> !name.equals(Arrival.NO_NAMESPACE))
                .flatMap(name -> option("--ns", Shell.pattern(name)).stream())
                .toList();
        return switch (finding.kind()) {
            case MISSED_BY_READER -> recovery("List what it missed", finding, reader(finding), ns);
            case UNFENCED_READER -> export("List what it missed", joined(MISSED, ns, reader(finding)));
            case FENCE_GAP -> export(FLEET_MISSED, joined(MISSED, namespaces));
            case BEHIND_FENCE -> export(FLEET_MISSED, joined(MISSED, ns));
            case MISSING_FROM_COPY -> copy.isEmpty() ? List.of() : recovery("List what it lacks", finding, copy, ns);
            case OUT_OF_ORDER -> export("List the documents at risk", joined(List.of("--at-risk"), ns));
            case MIXED_ID_TYPES, HEX_STRING_ID ->
                kind == Coverage.Kind.LOG ? export("List the writes, with their types", ns) : List.of();
            case CLOCK_SKEW, CLOCK_STEP, CLONED_GENERATOR, DUPLICATE_ID, UNORDERED_IDS, COUNTER_WRAP, LEGACY_LAYOUT ->
                example(finding);
            case UNMATCHED_FILTER -> command("See what there is", List.of("report"), source);
            case AUDIT_GAP, LOG_ALTERED -> kind == Coverage.Kind.LOG ? verify() : List.of();
        };
    }

    /** Null if this source has no stories to tell. */
    public @Nullable String trace(String id) {
        return source.isEmpty() || (kind != Coverage.Kind.LOG && !isDeployment())
                ? null
                : line(List.of("trace", id), traced());
    }

    /** A deployment is read as the report read it, since all of its history may be too much, or forbidden. */
    private List<String> traced() {
        return isDeployment() ? joined(source, namespaces, narrowing) : source;
    }

    private List<Command> verify() {
        return command(
                "Compare the log with the database",
                List.of("verify"),
                joined(source, List.of("--db", DATABASE), namespaces));
    }

    private static List<String> reader(Finding finding) {
        String name = finding.reader();
        return name == null ? List.of() : option("--reader", Shell.pattern(name));
    }

    /** Documents are printed for one collection at a time, which a plain list does not name. */
    private List<Command> recovery(String purpose, Finding finding, List<String> loser, List<String> ns) {
        List<String> lost = joined(MISSED, ns, loser);
        List<Command> list = export(purpose, lost);
        if (ns.isEmpty() || finding.namespaces().size() > 1) {
            return list;
        }
        List<String> documents = isDeployment() ? List.of("--documents") : List.of("--documents", DATABASE);
        return joined(list, export("Print those documents for mongoimport", joined(lost, documents)));
    }

    /** A dumped oplog is of the same kind as a live one. */
    private boolean isDeployment() {
        return kind != Coverage.Kind.LOG && kind != Coverage.Kind.FILE && !source.contains("--ids");
    }

    private List<Command> example(Finding finding) {
        if (finding.examples().isEmpty()) {
            return List.of();
        }
        String id = finding.examples().get(0).toString();
        return trace(id) == null
                ? List.of(new Command("Take the first example apart", line(List.of("inspect"), List.of(id))))
                : command("Follow the first example", List.of("trace", id), traced());
    }

    private List<Command> export(String purpose, List<String> options) {
        return command(purpose, List.of("export"), joined(source, options, narrowing));
    }

    private List<Command> command(String purpose, List<String> name, List<String> arguments) {
        if (source.isEmpty()) {
            return List.of();
        }
        // A password is never printed, so the reader has to know where it is taken from.
        List<String> variables = arguments.stream()
                .filter(word -> word.equals(DATABASE)
                        || (word.startsWith(VARIABLE) && (source.contains(word) || copy.contains(word))))
                .map(word -> "$" + word.substring(VARIABLE.length()))
                .distinct()
                .toList();
        String needs = variables.isEmpty() ? "" : ", with the connection string in " + String.join(" and ", variables);
        return List.of(new Command(purpose + needs, line(name, arguments)));
    }

    /** A value that begins with a dash could be taken for an option. */
    public static List<String> option(String name, String value) {
        return value.startsWith("-") ? List.of(name + "=" + value) : List.of(name, value);
    }

    private static String line(List<String> name, List<String> arguments) {
        return Shell.line(joined(program(), name, arguments));
    }

    @SafeVarargs
    private static <T> List<T> joined(List<T>... parts) {
        List<T> all = new ArrayList<>();
        for (List<T> part : parts) {
            all.addAll(part);
        }
        return all;
    }

    /** As the user started it: the launcher says so, and a jar is all of its class path. */
    private static List<String> program() {
        String launcher = System.getProperty("oidproxy.program");
        String jar = System.getProperty("java.class.path", "");
        if (launcher == null && jar.matches("([^:;]*[/\\\\])?oidproxy\\.jar")) {
            return List.of("java", "-jar", jar);
        }
        return List.of(launcher == null ? "oidproxy" : launcher);
    }
}
