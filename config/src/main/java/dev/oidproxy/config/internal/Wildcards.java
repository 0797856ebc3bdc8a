package dev.oidproxy.config.internal;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The patterns of the settings, in which {@code *} stands for any text. */
public final class Wildcards {
    private Wildcards() {}

    public static Predicate<String> anyOf(List<String> wildcards) {
        String regex = wildcards.stream()
                .map(wildcard -> Arrays.stream(wildcard.split("\\*", -1))
                        .map(Pattern::quote)
                        .collect(Collectors.joining(".*")))
                .collect(Collectors.joining("|"));
        return wildcards.isEmpty()
                ? name -> false
                : Pattern.compile(regex, Pattern.DOTALL).asMatchPredicate();
    }
}
