package dev.oidproxy.config;

import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads values as people write them. A bad one is an {@link IllegalArgumentException} that says what was expected. */
public final class Values {
    private static final Pattern QUANTITY = Pattern.compile("([0-9]{1,18}(?:\\.[0-9]{1,9})?)\\s*([a-z]*)");
    private static final Pattern SIZE_UNIT = Pattern.compile("b?|[kmgt]i?b?");
    private static final Pattern COUNT = Pattern.compile("[0-9]{1,18}|[0-9]{1,3}([,_][0-9]{3}){1,5}");
    private static final String OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])";
    private static final Pattern SUBNET = Pattern.compile("(?:(?<four>(?:" + OCTET + "\\.){3}" + OCTET
            + ")|\\[?(?<six>\\p{XDigit}*:[\\p{XDigit}:.]+)]?)(?:/(?<bits>[0-9]{1,3}))?");
    private static final Duration LONGEST = Duration.ofDays(200 * 365);

    private Values() {}

    /** A number and a unit, such as {@code 500ms}, {@code 1.5 hours} or {@code 30d}. */
    public static Duration duration(String text) {
        String expected = "expected a number and a unit (ms, s, m, h, d, w or y), such as 30s";
        Matcher quantity = quantity(text, expected);
        BigDecimal number = new BigDecimal(quantity.group(1));
        if (number.signum() == 0 && quantity.group(2).isEmpty()) {
            return Duration.ZERO;
        }
        Duration unit = switch (quantity.group(2)) {
            case "ms", "millisecond", "milliseconds" -> Duration.ofMillis(1);
            case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
            case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
            case "h", "hr", "hour", "hours" -> Duration.ofHours(1);
            case "d", "day", "days" -> Duration.ofDays(1);
            case "w", "week", "weeks" -> Duration.ofDays(7);
            case "y", "year", "years" -> Duration.ofDays(365);
            default -> throw new IllegalArgumentException(expected);
        };
        BigDecimal nanos = number.multiply(BigDecimal.valueOf(unit.toNanos()));
        require(nanos.compareTo(BigDecimal.valueOf(LONGEST.toNanos())) <= 0, "expected at most 200 years");
        return Duration.ofNanos(nanos.longValue());
    }

    /** One of an enum's constants, in any letter case. */
    public static <E extends Enum<E>> E choice(String text, Class<E> type) {
        List<String> names = Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toList();
        int index = names.indexOf(text.toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw new IllegalArgumentException("the choices are " + String.join(", ", names) + "; did you mean "
                    + Spelling.nearest(text, names) + "?");
        }
        return type.getEnumConstants()[index];
    }

    /** A whole number, with or without commas or underscores between its thousands. */
    public static long count(String text, long least, long most) {
        String expected = "expected a whole number from " + least + " to " + most;
        require(COUNT.matcher(text).matches(), expected);
        long count = Long.parseLong(text.replaceAll("[,_]", ""));
        require(count >= least && count <= most, expected);
        return count;
    }

    static Duration positiveDuration(String text) {
        Duration duration = duration(text);
        require(duration.toMillis() > 0, "expected at least 1ms");
        return duration;
    }

    /** Linux counts it in seconds, up to 32,767. */
    static Duration keepalive(String text) {
        Duration duration = duration(text);
        require(duration.toSeconds() >= 1 && duration.toHours() < 9, "expected at least 1s and less than 9h");
        return duration;
    }

    /** As {@code address/bits}. A name is refused, since whoever controls DNS would choose whom to trust. */
    static String subnet(String text) {
        String expected = "expected an IP address or a subnet, such as 10.0.0.5 or 10.0.0.0/24";
        Matcher parts = SUBNET.matcher(text);
        require(parts.matches(), expected);
        try {
            String six = parts.group("six");
            InetAddress address = InetAddress.getByName(six == null ? parts.group("four") : "[" + six + "]");
            int most = address.getAddress().length * Byte.SIZE;
            String bits = parts.group("bits");
            require(bits == null || Integer.parseInt(bits) <= most, expected);
            return address.getHostAddress() + "/" + (bits == null ? most : Integer.parseInt(bits));
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }

    /** Bytes. Each of KB, MB, GB and TB is 1024 of the one before, as in MongoDB's own settings. */
    static long size(String text, String least) {
        long size = size(text);
        require(size >= size(least), "expected at least " + least);
        return size;
    }

    private static long size(String text) {
        String expected = "expected a number and a unit (KB, MB, GB or TB), such as 64MB";
        Matcher quantity = quantity(text, expected);
        String unit = quantity.group(2);
        require(SIZE_UNIT.matcher(unit).matches(), expected);
        int power = unit.isEmpty() ? 0 : "bkmgt".indexOf(unit.charAt(0));
        BigDecimal bytes = new BigDecimal(quantity.group(1)).multiply(BigDecimal.valueOf(1L << (10 * power)));
        require(bytes.compareTo(BigDecimal.valueOf(1L << 50)) <= 0, "expected at most 1024TB");
        return bytes.longValue();
    }

    static boolean truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("expected true or false");
        };
    }

    static int counter(String text) {
        String digits = text.replaceFirst("^0[xX]", "");
        require(digits.matches("[0-9a-fA-F]{1,6}"), "expected up to 6 hex digits, such as fffffd");
        return Integer.parseInt(digits, 16);
    }

    static Path path(String text) {
        try {
            return text.startsWith("~/") ? Path.of(System.getProperty("user.home"), text.substring(2)) : Path.of(text);
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException(
                    "no file can have that name here; if it is not ASCII, set LC_ALL=C.UTF-8", e);
        }
    }

    static Settings.Spool spool(String text) {
        // Some tools that write YAML turn off into false.
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "auto" -> new Settings.Spool.Auto();
            case "off", "false" -> new Settings.Spool.Off();
            default -> new Settings.Spool.In(path(text));
        };
    }

    /** A member renews its lease three times a second, so a shorter one would lapse on any busy machine. */
    static Duration lease(String text) {
        Duration lease = duration(text);
        require(
                lease.compareTo(Duration.ofSeconds(1)) >= 0 && lease.compareTo(Duration.ofMinutes(10)) <= 0,
                "expected a time from 1s to 10m");
        return lease;
    }

    static Settings.Secret connectionString(String text) {
        require(
                text.startsWith("mongodb://") || text.startsWith("mongodb+srv://"),
                "expected a connection string, such as mongodb://127.0.0.1:27017");
        return new Settings.Secret(text);
    }

    /** Where to listen. A port alone means loopback. */
    static Address listener(String text, int defaultPort) {
        require(!text.contains("/"), "expected HOST:PORT, such as 127.0.0.1:" + defaultPort);
        Address address = Address.parse(text.matches("[0-9]+") ? "127.0.0.1:" + text : text, defaultPort);
        host(address.host());
        return address;
    }

    static String host(String text) {
        String host = text.replaceFirst("^\\[(.*)]$", "$1");
        require(
                host.matches("[\\w.-]+|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*(%\\w+)?"),
                "expected a host name or an IP address, without a port");
        return host.toLowerCase(Locale.ROOT);
    }

    static Map.Entry<Address, Integer> memberPort(String text) {
        String[] sides = text.split("=", -1);
        require(sides.length == 2, "expected a member and its listening port, such as db1:27017=27117");
        return Map.entry(
                Address.parse(sides[0].strip(), Address.MONGODB_PORT), (int) count(sides[1].strip(), 1, 65_535));
    }

    static String namespace(String text) {
        require(text.matches("\\*|[^.]+\\..+"), "expected db.collection, such as shop.orders or shop.*");
        return text;
    }

    private static Matcher quantity(String text, String expected) {
        Matcher quantity = QUANTITY.matcher(text.toLowerCase(Locale.ROOT));
        require(quantity.matches(), expected);
        return quantity;
    }

    private static void require(boolean holds, String expected) {
        if (!holds) {
            throw new IllegalArgumentException(expected);
        }
    }
}
