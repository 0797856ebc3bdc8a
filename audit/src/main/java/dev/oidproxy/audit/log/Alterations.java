package dev.oidproxy.audit.log;

import java.util.function.Consumer;

/** Reports the altered places of one process. Neighbours with the same fault are one place. */
final class Alterations {
    /** The last place takes in all that come after it. */
    static final int MAX_PLACES = 50;

    private final String proxy;
    private final Consumer<Damage> damage;
    private Span place = new Span();
    private String fault = "";
    private boolean adjoining;
    private int places;
    private long lines;

    Alterations(String proxy, Consumer<Damage> damage) {
        this.proxy = proxy;
        this.damage = damage;
    }

    void add(Span stretch, String why) {
        if (!adjoining || !why.equals(fault)) {
            if (places++ < MAX_PLACES) {
                flush();
                fault = why;
            } else {
                fault = "the seals fail in more places here than are listed";
            }
        }
        place.extend(stretch);
        lines += stretch.lines;
        adjoining = true;
    }

    /** Notes that good lines came next. */
    void passed() {
        adjoining = false;
    }

    /** Whether the last lines that were judged are altered. */
    boolean adjoining() {
        return adjoining;
    }

    long lines() {
        return lines;
    }

    void flush() {
        if (place.lines > 0) {
            String where = place.place();
            damage.accept(new Damage(Damage.Kind.ALTERED, proxy, place.time, place.lines, where + ": " + fault, where));
            place = new Span();
        }
    }
}
