package dev.oidproxy.audit.internal.advice;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Finding.Command;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the commands that follow up a finding. All words are as a program gets them, with no quoting.
 *
 * @param source the arguments that name what was read; none if it cannot be read again
 * @param copy the options that name the copy it was compared with
 * @param narrowing the options that chose applications and times
 */
public record Commands(Coverage.Kind kind, List<String> source, List<String> copy, List<String> narrowing) {
    private static final String VARIABLE = "env:";

    /** For a source that is no deployment, and so names none. */
    private static final String DATABASE = VARIABLE + "MONGODB_URI";

    private static final List<String> MISSED = List.of("--missed");

    public static Commands ofLogs(List<Path> logs) {
        return new Commands(Coverage.Kind.LOG, words(logs), List.of(), List.of());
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
            case UNFENCED_READER -> export("List what it missed", MISSED, ns, reader(finding), narrowing);
            case MISSING_FROM_COPY -> copy.isEmpty() ? List.of() : recovery("List what it lacks", finding, copy, ns);
            case OUT_OF_ORDER -> export("List the documents at risk", List.of("--at-risk"), ns, narrowing);
            case MIXED_ID_TYPES, HEX_STRING_ID ->
                kind == Coverage.Kind.LOG ? export("List the writes, with their types", ns, narrowing) : List.of();
            case CLOCK_SKEW, CLOCK_STEP, CLONED_GENERATOR, DUPLICATE_ID, UNORDERED_IDS, COUNTER_WRAP, LEGACY_LAYOUT ->
                example(finding);
            case UNMATCHED_FILTER -> command("See what there is", List.of("report"), source);
            default -> List.of();
        };
    }

    /** Null if this source has no stories to tell. */
    public @Nullable String trace(String id) {
        return source.isEmpty() || kind != Coverage.Kind.LOG ? null : line(List.of("trace", id), source);
    }

    private static List<String> reader(Finding finding) {
        String name = finding.reader();
        return name == null ? List.of() : option("--reader", Shell.pattern(name));
    }

    /** Documents are printed for one collection at a time, which a plain list does not name. */
    private List<Command> recovery(String purpose, Finding finding, List<String> loser, List<String> ns) {
        List<Command> list = export(purpose, MISSED, ns, loser, narrowing);
        if (ns.isEmpty() || finding.namespaces().size() > 1) {
            return list;
        }
        List<String> documents = isDeployment() ? List.of("--documents") : List.of("--documents", DATABASE);
        return Stream.concat(
                        list.stream(),
                        export("Print those documents for mongoimport", MISSED, ns, loser, narrowing, documents)
                                .stream())
                .toList();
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
                ? List.of(new Command("Take the first example apart", line(List.of("inspect", id))))
                : command("Follow the first example", List.of("trace", id), source);
    }

    @SafeVarargs
    private List<Command> export(String purpose, List<String>... options) {
        Stream.Builder<String> words = Stream.builder();
        for (List<String> some : options) {
            some.forEach(words);
        }
        return command(
                purpose,
                List.of("export"),
                Stream.concat(source.stream(), words.build()).toList());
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

    private static String line(List<String> words) {
        return line(words, List.of());
    }

    private static String line(List<String> name, List<String> arguments) {
        return Shell.line(Stream.of(program(), name, arguments)
                .flatMap(Collection::stream)
                .toList());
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
