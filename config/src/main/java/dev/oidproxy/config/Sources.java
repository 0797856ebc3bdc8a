package dev.oidproxy.config;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Collects what the flags and the environment say, as text. */
final class Sources {
    private static final Set<String> OTHER_VARIABLES =
            Set.of("OIDPROXY_MONGOD", "OIDPROXY_MONGO_VERSION", "OIDPROXY_JAVA_OPTS");

    /** What Kubernetes gives every pod for a service named oidproxy or oidproxy-something, as NAME=VALUE. */
    private static final Pattern SERVICE_LINK = Pattern.compile(
            "\\w+_(SERVICE_HOST|SERVICE_PORT\\w*|PORT_[0-9]+_(TCP|UDP|SCTP)\\w*)=.*|\\w+_PORT=(tcp|udp|sctp)://.*");

    private Sources() {}

    static Map<Setting, List<Given>> flags(Map<String, String> flags) {
        Map<Setting, List<Given>> given = new EnumMap<>(Setting.class);
        flags.forEach((key, text) -> {
            Setting setting = find("--" + key, known -> "--" + known.key(), "--" + key + ": unknown flag");
            given.put(setting, Given.items(setting, text, "--" + key));
        });
        return given;
    }

    /** An empty variable counts as unset, since templates leave them so. */
    static Map<Setting, List<Given>> variables(Map<String, String> environment) {
        Map<Setting, List<Given>> given = new EnumMap<>(Setting.class);
        new TreeMap<>(environment).forEach((name, text) -> {
            if (name.startsWith(Setting.VARIABLE_PREFIX)
                    && !text.isBlank()
                    && !OTHER_VARIABLES.contains(name)
                    && !SERVICE_LINK.matcher(name + "=" + text).matches()) {
                Setting setting = find(name, Setting::variable, name + ": unknown variable");
                given.put(setting, Given.items(setting, text, name));
            }
        });
        return given;
    }

    static Setting find(String name, Function<Setting, String> spelling, String complaint) {
        List<String> names = Arrays.stream(Setting.values()).map(spelling).toList();
        return Arrays.stream(Setting.values())
                .filter(setting -> spelling.apply(setting).equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new SettingsException(complaint + "; did you mean " + Spelling.nearest(name, names) + "?"));
    }
}
