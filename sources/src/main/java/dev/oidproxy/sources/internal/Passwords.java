package dev.oidproxy.sources.internal;

import java.util.regex.Pattern;

/** Takes the secrets of connection strings out of any text, also of strings that are mistyped or were read as paths. */
public final class Passwords {
    /** A password that nobody escaped may hold anything, so all up to the last {@code @} goes. */
    private static final Pattern AFTER_SCHEME = Pattern.compile("(?is)(mongo[a-z+]*:/+).*@");

    private static final Pattern AFTER_OTHER_SCHEME = Pattern.compile("(:/+)\\S*@");
    private static final Pattern WITHOUT_SCHEME =
            Pattern.compile("(?<![^\\s'\"=])[^\\s'\"=:/]+:(?!/+\\(hidden\\))\\S+@");
    private static final Pattern OPTION =
            Pattern.compile("(?i)([?&;](?:\\w*password|authMechanismProperties)=)[^&\\s]*");

    private Passwords() {}

    public static String hide(String text) {
        String safe = AFTER_SCHEME.matcher(text).replaceAll("$1(hidden)@");
        safe = AFTER_OTHER_SCHEME.matcher(safe).replaceAll("$1(hidden)@");
        safe = WITHOUT_SCHEME.matcher(safe).replaceAll("(hidden)@");
        return OPTION.matcher(safe).replaceAll("$1(hidden)");
    }
}
