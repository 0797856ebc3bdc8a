package dev.oidproxy.audit;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Figures as findings and reports write them. */
public final class Words {
    private Words() {}

    public static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** A number with its noun, which takes an s in the plural. */
    public static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    /** A length of time, without its sign, in the unit that suits it. */
    public static String span(double seconds) {
        double length = Math.abs(seconds);
        if (length < 120) {
            return String.format(Locale.ROOT, "%.1f s", length);
        }
        if (length < 7200) {
            return String.format(Locale.ROOT, "%.1f min", length / 60);
        }
        return length < 172_800
                ? String.format(Locale.ROOT, "%.1f h", length / 3600)
                : count(Math.round(length / 86_400), "day");
    }

    /** A reader is an application on one host. */
    public static String reader(Client client) {
        return Objects.requireNonNullElse(client.app(), "an unnamed application") + " on " + client.host();
    }

    /** The counts that are not zero, as in "3 client, 1 proxy". */
    public static <K> String tally(Map<K, Long> counts, Function<K, String> name) {
        return counts.entrySet().stream()
                .filter(entry -> entry.getValue() > 0)
                .map(entry -> number(entry.getValue()) + " " + name.apply(entry.getKey()))
                .collect(Collectors.joining(", "));
    }
}
