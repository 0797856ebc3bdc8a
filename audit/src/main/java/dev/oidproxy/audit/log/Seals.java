package dev.oidproxy.audit.log;

import java.security.PublicKey;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The check of the seals in one reading of a log. */
public final class Seals {
    private final Map<String, PublicKey> keys = new TreeMap<>();
    private Sealing sealing;

    /** @param keys Ed25519 keys, one of which must have signed each seal; with none, only the chain is checked */
    public Seals(List<PublicKey> keys) {
        keys.forEach(key -> this.keys.put(Signatures.name(key), key));
        sealing = new Sealing(0, 0, 0, 0, 0, 0, 0, !keys.isEmpty());
    }

    /** Complete once the log has been read. */
    public Sealing sealing() {
        return sealing;
    }

    /** A key must vouch for all that a script might take for a record, so with one, a line of no chain is an edit. */
    Consumer<Damage> watch(Consumer<Damage> damage) {
        return damage.andThen(found -> {
            if (!keys.isEmpty() && found.kind() == Damage.Kind.BAD_LINES) {
                damage.accept(new Damage(
                        Damage.Kind.ALTERED,
                        found.proxy(),
                        found.time(),
                        found.count(),
                        "no signature covers " + found.detail(),
                        "lines that are no records"));
            }
        });
    }

    void finish(Consumer<Damage> damage) {
        if (!keys.isEmpty() && sealing.lines() == 0) {
            String detail = "the log has no line that the key could vouch for";
            damage.accept(new Damage(Damage.Kind.ALTERED, "unknown", 0, 1, detail, "the whole log"));
        }
    }

    SealCheck of(String proxy, Consumer<Damage> damage) {
        return new SealCheck(proxy, keys, damage, process -> sealing = sealing.plus(process));
    }
}
