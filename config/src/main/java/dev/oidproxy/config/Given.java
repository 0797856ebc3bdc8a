package dev.oidproxy.config;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * One value as the user wrote it.
 *
 * @param place the flag, the variable, or the file, line and key
 */
record Given(Setting setting, String text, String place) {

    /** The items of a list, or else the one value. Blank is refused: it is what a template leaves of a missing one. */
    static List<Given> items(Setting setting, String text, String place) {
        if (text.isBlank() && setting.shape() != Setting.Shape.LIST) {
            throw new SettingsException(place + ": the value is empty; give one, or leave the setting out");
        }
        String[] items = setting.shape() == Setting.Shape.LIST ? text.split(",", -1) : new String[] {text};
        return Arrays.stream(items)
                .filter(item -> !item.isBlank())
                .map(item -> new Given(setting, setting == Setting.TLS_KEY_PASSWORD ? item : item.strip(), place))
                .toList();
    }

    /** The parser says what it expected in an {@link IllegalArgumentException}. */
    <T> T as(Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            // A connection string given to the wrong setting still holds its password.
            String value = setting.secret() || text.contains("@") ? "this value" : "'" + text + "'";
            throw new SettingsException(place + ": cannot use " + value + ": " + e.getMessage());
        }
    }
}
