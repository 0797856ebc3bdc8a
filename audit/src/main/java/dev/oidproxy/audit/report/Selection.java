package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.advice.Commands;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * The writes to review. In a name {@code *} stands for any text and {@code ?} for one character, and no names
 * at all select everything.
 *
 * @param from included
 * @param to not included
 */
public record Selection(
        List<String> namespaces,
        List<String> apps,
        @Nullable Instant from,
        @Nullable Instant to) {
    public static final Selection ALL = new Selection(List.of(), List.of(), null, null);

    public boolean hasNamespace(String ns) {
        return matches(namespaces, ns);
    }

    public boolean hasApp(@Nullable Client client) {
        return matches(apps, client == null ? null : client.app());
    }

    public boolean covers(long micros) {
        return overlaps(micros, micros);
    }

    boolean overlaps(long first, long last) {
        return (from == null || last >= Micros.of(from)) && (to == null || first < Micros.of(to));
    }

    /** As options of a command, without the namespaces. */
    List<String> narrowing() {
        List<String> words = new ArrayList<>();
        apps.forEach(app -> words.addAll(Commands.option("--app", app)));
        if (from != null) {
            words.addAll(Commands.option("--from", from.toString()));
        }
        if (to != null) {
            words.addAll(Commands.option("--to", to.toString()));
        }
        return words;
    }

    private static boolean matches(List<String> globs, @Nullable String name) {
        return globs.isEmpty()
                || globs.stream()
                        .anyMatch(glob -> FilenameUtils.wildcardMatch(Objects.requireNonNullElse(name, ""), glob));
    }
}
