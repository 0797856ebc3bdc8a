package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Text;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An enum's names in the log, worked out once. */
final class Labels<E extends Enum<E>> {
    static final Labels<Origin> ORIGIN = new Labels<>(Origin.class);
    static final Labels<Outcome> OUTCOME = new Labels<>(Outcome.class);
    static final Labels<Reason> REASON = new Labels<>(Reason.class);
    static final Labels<Event.Unfenced.Cause> CAUSE = new Labels<>(Event.Unfenced.Cause.class);
    static final Labels<Event.Poll.Sees> SEES = new Labels<>(Event.Poll.Sees.class);
    static final Labels<Layout.Position> POSITION = new Labels<>(Layout.Position.class);
    static final Labels<IdType> ID_TYPE = new Labels<>(IdType.class);

    private final Map<E, String> labels;
    private final Map<String, E> constants = new HashMap<>();

    private Labels(Class<E> type) {
        labels = new EnumMap<>(type);
        for (E constant : type.getEnumConstants()) {
            labels.put(constant, Text.label(constant));
            constants.put(Text.label(constant), constant);
        }
    }

    String of(E constant) {
        return Objects.requireNonNull(labels.get(constant));
    }

    @Nullable
    E find(String label) {
        return constants.get(label);
    }

    E parse(String label) {
        E constant = find(label);
        if (constant == null) {
            throw new IllegalArgumentException("a value is none of " + labels.values());
        }
        return constant;
    }
}
