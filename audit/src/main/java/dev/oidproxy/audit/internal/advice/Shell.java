package dev.oidproxy.audit.internal.advice;

import dev.oidproxy.audit.Text;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes command lines that are printable, and in which no word can be more than text. */
public final class Shell {
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+:,./-][\\w@%+=:,./-]*");

    private Shell() {}

    public static String line(List<String> words) {
        return words.stream().map(Shell::quoted).collect(Collectors.joining(" "));
    }

    /**
     * A pattern for {@code --ns} or {@code --reader} that matches this name. Patterns have no escapes, so {@code ?} stands
     * for a star, for the comma that would split it, and for what cannot be printed.
     */
    public static String pattern(String name) {
        StringBuilder pattern = new StringBuilder();
        name.codePoints().forEach(point -> {
            String text = Character.toString(point);
            boolean literal = point != '*' && point != ',' && isPrintable(text);
            pattern.append(literal ? text : "?".repeat(text.length()));
        });
        return pattern.toString();
    }

    private static String quoted(String word) {
        if (PLAIN.matcher(word).matches()) {
            return word;
        }
        if (isPrintable(word)) {
            return "'" + word.replace("'", "'\\''") + "'";
        }
        return "$'" + HexFormat.of().withPrefix("\\x").formatHex(word.getBytes(StandardCharsets.UTF_8)) + "'";
    }

    private static boolean isPrintable(String text) {
        return Text.printable(text).equals(text);
    }
}
