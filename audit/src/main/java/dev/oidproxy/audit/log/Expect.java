package dev.oidproxy.audit.log;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** What a line must hold. A failure is an {@link IllegalArgumentException} that says what is wrong with the line. */
final class Expect {
    private Expect() {}

    static String text(JsonParser json) {
        check(json.currentToken() == JsonToken.VALUE_STRING, "a value that should be text is not");
        return json.getString();
    }

    static <T> T need(@Nullable T value, String field) {
        if (value == null) {
            throw new IllegalArgumentException("it has no " + field);
        }
        return value;
    }

    static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
