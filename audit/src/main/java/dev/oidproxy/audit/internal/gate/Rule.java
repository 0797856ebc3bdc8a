package dev.oidproxy.audit.internal.gate;

import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.analysis.Finding;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/** Reads the values of {@code --fail-on} and {@code --ignore}. What is neither gets an IllegalArgumentException. */
public final class Rule {
    private Rule() {}

    /** A kind, or a severity, which takes in the graver ones. */
    public static Predicate<Finding> failOn(String word) {
        Optional<Finding.Severity> least = constant(Finding.Severity.values(), word);
        if (least.isPresent()) {
            return finding -> finding.severity().compareTo(least.get()) >= 0;
        }
        Finding.Kind kind = kind(word, "info, warning, error or a kind of finding");
        return finding -> finding.kind() == kind;
    }

    /** Kinds with commas between them, and then perhaps a colon and a pattern, in which a comma is only a comma. */
    public static Predicate<Finding> ignore(String text) {
        String[] parts = text.split(":", 2);
        List<Finding.Kind> kinds = Arrays.stream(parts[0].split(",", -1))
                .map(word -> kind(word, "a kind of finding"))
                .toList();
        if (parts.length == 2 && parts[1].isEmpty()) {
            throw new IllegalArgumentException("'" + text + "' has no subject after its colon");
        }
        return finding -> kinds.contains(finding.kind()) && (parts.length == 1 || isAbout(finding, parts[1]));
    }

    /** Generators change with every start, so an application or a namespace can stand for one if it shares it with no other. */
    private static boolean isAbout(Finding finding, String pattern) {
        String reader = finding.reader();
        List<String> apps = reader == null ? finding.apps() : List.of(reader.replaceFirst(" on \\S*$", ""));
        return Stream.of(List.of(finding.subject()), Stream.ofNullable(reader).toList(), finding.namespaces(), apps)
                .anyMatch(names -> !names.isEmpty()
                        && names.stream().allMatch(name -> FilenameUtils.wildcardMatch(name, pattern)));
    }

    private static Finding.Kind kind(String word, String expected) {
        return constant(Finding.Kind.values(), word)
                .orElseThrow(() -> new IllegalArgumentException("'" + word + "' is not " + expected + ": "
                        + String.join(
                                ", ",
                                Arrays.stream(Finding.Kind.values())
                                        .map(Text::label)
                                        .sorted()
                                        .toList())));
    }

    private static <E extends Enum<E>> Optional<E> constant(E[] all, String word) {
        String label = word.strip().toLowerCase(Locale.ROOT).replace('-', '_');
        return Arrays.stream(all).filter(one -> Text.label(one).equals(label)).findAny();
    }
}
