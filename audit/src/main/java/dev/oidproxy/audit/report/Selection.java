package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import java.time.Instant;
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

    boolean hasApp(@Nullable Client client) {
        return matches(apps, client == null ? null : client.app());
    }

    boolean covers(long micros) {
        return overlaps(micros, micros);
    }

    boolean overlaps(long first, long last) {
        return (from == null || last >= Micros.of(from)) && (to == null || first < Micros.of(to));
    }

    private static boolean matches(List<String> globs, @Nullable String name) {
        return globs.isEmpty()
                || globs.stream()
                        .anyMatch(glob -> FilenameUtils.wildcardMatch(Objects.requireNonNullElse(name, ""), glob));
    }
}
