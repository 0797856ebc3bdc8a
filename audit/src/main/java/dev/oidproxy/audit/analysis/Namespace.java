package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One collection: its documents, their order, their {@code _id} types, and the lag that a reader of it needs. */
final class Namespace {
    /** The lags, in seconds, for which the documents at risk are counted. */
    private static final double[] LAGS = {
        0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 8, 10, 15, 30, 60, 300, 3600, 86_400
    };

    private final String name;
    private final Findings findings;
    private final Order order = new Order();
    private final Tally<Origin> origins = new Tally<>(Origin.class);
    private final Tally<IdType> types = new Tally<>(IdType.class);
    private final long[] neededMoreThan = new long[LAGS.length];
    private final Readers.Window recent = new Readers.Window();
    private @Nullable Fold late;
    private @Nullable IdType firstType;
    private @Nullable Client firstWriter;
    private @Nullable Landing worst;
    private boolean documents;
    private boolean weakWrites;

    // Ids that the server made are not in the order. What is known of them is their second and their time in flight.
    private long unknownWrites;
    private long unknownSecond = -1;
    private long unknownUntil;

    Namespace(String name, Findings findings) {
        this.name = name;
        this.findings = findings;
    }

    String name() {
        return name;
    }

    Order order() {
        return order;
    }

    Readers.Window recent() {
        return recent;
    }

    void count(Origin origin, int count) {
        origins.add(origin, count);
    }

    /** Takes a write that may have stored documents here. */
    void written(Event.Write write) {
        documents = true;
        weakWrites |= write.writeConcern() != null && !write.writeConcern().equals("majority");
    }

    boolean hasDocuments() {
        return documents;
    }

    /** Whether a write was acknowledged before a majority had it, as far as its write concern tells. */
    boolean hasWeakWrites() {
        return weakWrites;
    }

    /** An id above all that it has got. */
    Oid reach() {
        Oid highest = order.highest();
        return Oid.firstOf(
                Math.min(Oid.MAX_SECONDS, Math.max(unknownSecond, highest == null ? -1 : highest.seconds()) + 1));
    }

    /** Returns whether any of the ids is late. */
    boolean arrive(Sighting ids, Generator generator) {
        int lateIds = order.add(ids, generator);
        if (lateIds > 0) {
            if (late == null) {
                late = findings.of(Finding.Kind.OUT_OF_ORDER, name, this::orderEvidence);
            }
            late.add(lateIds, ids);
        }
        return lateIds > 0;
    }

    /** Returns whether another write with unknown ids is still in flight. */
    boolean arriveUnknown(long arrived, long visible, long lastSecond) {
        boolean overlaps = unknownUntil > arrived;
        unknownWrites++;
        unknownSecond = Math.max(unknownSecond, lastSecond);
        unknownUntil = Math.max(unknownUntil, visible);
        return overlaps;
    }

    long unknownWrites() {
        return unknownWrites;
    }

    long unknownSecond() {
        return unknownSecond;
    }

    void noteType(Run run, Event.Write write) {
        // An id that the server adds is an ObjectId; an upsert whose reply hides its id may have any.
        IdType type = run.type() == IdType.MISSING && run.origin() == Origin.SERVER ? IdType.OBJECT_ID : run.type();
        if (type == IdType.MISSING || run.origin() == Origin.NONE) {
            return;
        }
        types.add(type, run.count());
        if (type == IdType.HEX_STRING) {
            findings.of(Finding.Kind.HEX_STRING_ID, name, this::hexEvidence)
                    .add(run.count(), write.time(), null, write.client());
        }
        if (firstType == null) {
            firstType = comparedAs(type);
            firstWriter = write.client();
        } else if (comparedAs(type) != firstType) {
            Fold fold = findings.of(Finding.Kind.MIXED_ID_TYPES, name, this::typeEvidence);
            fold.add(run.count(), write.time(), run.first(), write.client());
            fold.add(0, write.time(), order.highest(), firstWriter);
        }
    }

    /** Takes a run that became visible when a higher id may have been visible already. */
    void overtaken(Landing landing) {
        double lag = landing.lag() / (double) Micros.SECOND;
        for (int i = 0; i < LAGS.length && LAGS[i] < lag; i++) {
            neededMoreThan[i] += landing.run().count();
        }
        if (lag > 0 && (worst == null || landing.lag() > worst.lag())) {
            worst = landing;
        }
    }

    Summary.NamespaceRow row() {
        Tally<LateCause> causes = order.causes();
        return new Summary.NamespaceRow(
                name,
                origins.total(),
                origins.toMap(),
                order.inversions(),
                causes.total(),
                causes.toMap(),
                worst == null ? null : lag(worst));
    }

    private Summary.Lag lag(Landing landing) {
        // Rounded up, so that the figure as printed is enough.
        double seconds = Math.ceil(landing.lag() / 100_000.0) / 10;
        List<Summary.Risk> risks = new ArrayList<>();
        for (int i = 0; i < LAGS.length && LAGS[i] < seconds; i++) {
            risks.add(new Summary.Risk(LAGS[i], neededMoreThan[i]));
        }
        risks.add(new Summary.Risk(seconds, 0));
        Event.Write write = landing.settled().write();
        return new Summary.Lag(
                seconds,
                landing.run().first(),
                write.client().app(),
                write.client().address(),
                Micros.instant(landing.visibleByProxyClock()),
                write.session() != null && write.session().transaction(),
                risks);
    }

    /** MongoDB compares all numbers with each other, and all strings. */
    private static IdType comparedAs(IdType type) {
        return switch (type) {
            case INT, LONG, DOUBLE, DECIMAL -> IdType.DOUBLE;
            case HEX_STRING, SYMBOL -> IdType.STRING;
            default -> type;
        };
    }

    private Fold.Evidence orderEvidence() {
        Tally<LateCause> causes = order.causes();
        return new Fold.Evidence(
                Words.count(causes.total(), "id") + " came after a higher one: "
                        + Words.tally(causes.toMap(), LateCause::phrase) + ".",
                Map.of("ns", name, "inversions", order.inversions(), "causes", causes.byLabel()));
    }

    private Fold.Evidence typeEvidence() {
        return new Fold.Evidence(
                "The collection got several types of _id: " + Words.tally(types.toMap(), IdType::label) + ".",
                Map.of("ns", name, "types", types.byLabel()));
    }

    private Fold.Evidence hexEvidence() {
        return new Fold.Evidence(
                Words.count(types.get(IdType.HEX_STRING), "document") + " had a string of 24 hex digits as _id.",
                Map.of("ns", name));
    }
}
