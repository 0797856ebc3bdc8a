package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.log.Damage;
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

    boolean includes(Event.Write write) {
        return covers(write.time())
                && hasNamespace(write.ns())
                && matches(apps, write.client().app());
    }

    /** Readers of any application stay, since they may have missed the documents of those selected. */
    boolean includes(Entry entry) {
        Event event = entry.event();
        if (event instanceof Event.Poll poll) {
            return covers(poll.time()) && hasNamespace(poll.ns());
        }
        if (event instanceof Event.Unfenced read) {
            return covers(read.time()) && hasNamespace(read.ns());
        }
        if (event instanceof Event.Unread unread) {
            return covers(unread.time()) && matches(apps, unread.client().app());
        }
        if (event instanceof Event.Gap gap) {
            return (from == null || gap.time() >= Micros.of(from)) && (to == null || gap.from() < Micros.of(to));
        }
        return true;
    }

    /** Of other damage it is not known how much time it took with it. */
    boolean includes(Damage damage) {
        return damage.kind() != Damage.Kind.UNCLEAN_STOP || covers(damage.time());
    }

    boolean covers(long micros) {
        return (from == null || micros >= Micros.of(from)) && (to == null || micros < Micros.of(to));
    }

    private static boolean matches(List<String> globs, @Nullable String name) {
        return globs.isEmpty()
                || globs.stream()
                        .anyMatch(glob -> FilenameUtils.wildcardMatch(Objects.requireNonNullElse(name, ""), glob));
    }
}
