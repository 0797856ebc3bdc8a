package dev.oidproxy.objectid;

/** Which of two ids sorts first, and which part decides that. */
public record IdOrder(Oid lower, Oid higher, Part decidedBy) {
    public enum Part {
        TIME,
        GENERATOR,
        COUNTER,
        /** The ids are equal. */
        NOTHING
    }

    public static IdOrder of(Oid one, Oid other) {
        Part part = Part.NOTHING;
        if (one.seconds() != other.seconds()) {
            part = Part.TIME;
        } else if (one.generator() != other.generator()) {
            part = Part.GENERATOR;
        } else if (one.counter() != other.counter()) {
            part = Part.COUNTER;
        }
        return other.isBelow(one) ? new IdOrder(other, one, part) : new IdOrder(one, other, part);
    }
}
