package dev.oidproxy.proxy.internal.assign;

import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Edit;
import dev.oidproxy.codec.IdInsertion;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.config.Settings.Mode;
import dev.oidproxy.objectid.IdBlock;
import dev.oidproxy.objectid.IdGenerator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Adds ids to a write wherever that cannot change what the server does with it. */
public final class IdAssigner {
    /** The largest bodies that servers take, less the 26 bytes that 8.0 counts on top when there is no session. */
    private static final int MAX_BODY = 16_793_600 - 26;

    private static final int MAX_BODY_SINCE_8_3 = 33_619_968 - 26;
    private static final int WIRE_VERSION_8_3 = 28;

    private final Mode mode;
    private final IdGenerator generator;
    private final RetryIds retries = new RetryIds();

    public IdAssigner(Mode mode, IdGenerator generator) {
        this.mode = mode;
        this.generator = generator;
    }

    /** Why this message gets no ids, whatever its collections are; null if it may. */
    public @Nullable Reason obstacle(Message message, WriteCommand command) {
        if (mode == Mode.OBSERVE) {
            return Reason.OBSERVE_MODE;
        }
        if (!command.wellFormed()) {
            return Reason.MALFORMED;
        }
        return message.checksumMatches() ? null : Reason.BAD_CHECKSUM;
    }

    /** The largest body that a server takes. */
    public static int maxBody(int wireVersion, boolean mongos) {
        return wireVersion >= WIRE_VERSION_8_3 && !mongos ? MAX_BODY_SINCE_8_3 : MAX_BODY;
    }

    /**
     * Has the message edited, unless the result says otherwise.
     *
     * @param apply makes the edit; false if the message would grow too long
     */
    public Assignment assign(
            Message message,
            WriteCommand command,
            @Nullable Session session,
            Map<String, Reason> skipped,
            int maxBody,
            Predicate<Edit> apply) {
        Assignment plan = session == null || session.transaction()
                ? plan(command, skipped)
                : retries.planFor(session, RetryIds.shape(command, message.body()), () -> plan(command, skipped));
        IdBlock ids = plan.ids();
        if (ids == null) {
            return plan;
        }
        IdInsertion insertion = new IdInsertion(message, command.type(), targets(command, plan.skipped()));
        Reason obstacle;
        if (insertion.length() > maxBody && message.body().size() + insertion.bodyGrowth() > maxBody) {
            obstacle = Reason.BODY_TOO_LARGE;
        } else if (apply.test(insertion.with(ids))) {
            return plan;
        } else {
            obstacle = Reason.MESSAGE_TOO_LARGE;
        }
        if (plan.firstTry() != null) {
            plan.firstTry().doubt();
        }
        return new Assignment(null, plan.skipped(), obstacle, plan.firstTry());
    }

    private Assignment plan(WriteCommand command, Map<String, Reason> skipped) {
        int count = 0;
        for (Span target : targets(command, skipped)) {
            count += target.count();
        }
        Map<String, Reason> kept = skipped.isEmpty() ? Map.of() : Map.copyOf(skipped);
        return new Assignment(count == 0 ? null : generator.reserve(count), kept, null, null);
    }

    private static List<Span> targets(WriteCommand command, Map<String, Reason> skipped) {
        List<Span> targets = new ArrayList<>(1);
        for (Span span : command.spans()) {
            if (span.kind() == Span.Kind.MISSING && !skipped.containsKey(span.namespace())) {
                targets.add(span);
            }
        }
        return targets;
    }
}
