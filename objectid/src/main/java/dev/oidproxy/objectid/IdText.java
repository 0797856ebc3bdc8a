package dev.oidproxy.objectid;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An id as shells, drivers and export tools print it. */
public final class IdText {
    private static final Pattern WRAPPED = Pattern.compile(
            "[\\s\\h\"']*+(?:(?:new )?ObjectId\\h*+\\(|\\{\\h*+\"?\\$oid\"?\\h*+:|0x)?[\\h\"']*+"
                    + "(\\p{XDigit}{24})[\\s\\h\"')},;]*+",
            Pattern.CASE_INSENSITIVE);

    private IdText() {}

    /** Reads bare hex, {@code ObjectId("…")} or <code>{"$oid": "…"}</code>, quoted or followed by a comma or not. */
    public static Optional<Oid> parse(String text) {
        if (Oid.isHex(text)) {
            return Optional.of(Oid.parse(text));
        }
        Matcher wrapped = WRAPPED.matcher(text);
        return wrapped.matches() ? Optional.of(Oid.parse(wrapped.group(1))) : Optional.empty();
    }

    /** Why the text is no id. */
    public static String complaint(String text) {
        String stripped = text.strip();
        String shown = stripped.length() > 60 ? stripped.substring(0, 60) + "..." : stripped;
        String reason = stripped.matches("\\p{XDigit}++")
                ? "it has " + stripped.length() + " hex digits, not 24"
                : "expected 24 hex digits, bare or as ObjectId(\"...\") or {\"$oid\":\"...\"}";
        return "'" + shown + "' is not an ObjectId: " + reason;
    }
}
