package dev.oidproxy.audit;

import java.util.HexFormat;
import java.util.Locale;

/** Text as it is shown to people. */
public final class Text {
    private Text() {}

    /**
     * Makes a client's own text safe for a terminal or a log line. Characters that would move the cursor, break the
     * line, reverse it or hide in it are written as Java and JSON escape them.
     */
    public static String printable(String text) {
        if (text.codePoints().noneMatch(Text::isUnprintable)) {
            return text;
        }
        StringBuilder safe = new StringBuilder();
        text.codePoints().forEach(point -> {
            if (isUnprintable(point)) {
                for (char unit : Character.toChars(point)) {
                    safe.append("\\u").append(HexFormat.of().toHexDigits(unit));
                }
            } else {
                safe.appendCodePoint(point);
            }
        });
        return safe.toString();
    }

    /** A constant's name in the log and in reports. */
    public static String label(Enum<?> constant) {
        return constant instanceof IdType type ? type.label() : constant.name().toLowerCase(Locale.ROOT);
    }

    private static boolean isUnprintable(int point) {
        return switch (Character.getType(point)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> true;
            default -> false;
        };
    }
}
