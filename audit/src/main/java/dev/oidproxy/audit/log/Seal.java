package dev.oidproxy.audit.log;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A seal's line, taken apart as text: what the chain does not cover may have only one spelling.
 *
 * @param head all before the chain, which covers it
 * @param chain empty if the line does not end as a seal does
 */
record Seal(
        String head,
        @Nullable String previous,
        @Nullable String key,
        String chain,
        @Nullable String signature) {
    private static final Pattern PREVIOUS = Pattern.compile(",\"previous\":\"([0-9a-f]{64})\"");
    private static final Pattern KEY = Pattern.compile(",\"key\":\"([0-9a-f]{16})\"");
    private static final Pattern END =
            Pattern.compile(",\"chain\":\"([0-9a-f]{64})\"(?:,\"signature\":\"([A-Za-z0-9+/]{85}[AQgw]==)\")?}\\z");

    static Seal parse(String line) {
        Matcher end = END.matcher(line);
        if (!end.find()) {
            return new Seal(line, find(PREVIOUS, line), null, "", null);
        }
        String head = line.substring(0, end.start());
        return new Seal(head, find(PREVIOUS, head), find(KEY, head), end.group(1), end.group(2));
    }

    private static @Nullable String find(Pattern field, String text) {
        Matcher found = field.matcher(text);
        return found.find() ? found.group(1) : null;
    }
}
