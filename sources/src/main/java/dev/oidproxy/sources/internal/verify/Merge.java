package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.verify.Claim.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Walks the ids of the log and those of a collection side by side. */
final class Merge {
    private static final int LOOK_UP = 20_000;

    private final ClaimedIds logged;
    private final CollectionIds stored;
    private final Differences.Namespace differences;
    private final Consumer<Claim> surplus;

    /** @param surplus takes what is in the collection although the log does not say {@code stored} */
    Merge(ClaimedIds logged, CollectionIds stored, Differences.Namespace differences, Consumer<Claim> surplus) {
        this.logged = logged;
        this.stored = stored;
        this.differences = differences;
        this.surplus = surplus;
    }

    /** Scans these seconds. Logged ids outside them are asked for by name, since they may lie among years of others. */
    void run(long firstSecond, long lastSecond, DoubleConsumer progress) {
        if (firstSecond <= lastSecond) {
            Oid low = Oid.firstOf(firstSecond);
            Oid high = Claim.lastOf(lastSecond);
            lookUp(low);
            stored.scan(low, high, id -> {
                progress.accept((id.seconds() - firstSecond) / (lastSecond - firstSecond + 1.0));
                meet(id);
            });
            for (Oid id = logged.id(); id != null && !high.isBelow(id); id = logged.id()) {
                take(id, false);
            }
        }
        lookUp(null);
    }

    private void meet(Oid inDatabase) {
        Oid id = logged.id();
        for (; id != null && id.isBelow(inDatabase); id = logged.id()) {
            take(id, false);
        }
        if (inDatabase.equals(id)) {
            take(inDatabase, true);
        } else {
            surplus.accept(Claim.run(differences.ns, 0, inDatabase, 1, Standing.UNLOGGED));
        }
    }

    private void take(Oid id, boolean found) {
        judge(id, logged.standing(), found);
        logged.advance();
    }

    private void lookUp(@Nullable Oid below) {
        List<Oid> ids = new ArrayList<>();
        List<Standing> standings = new ArrayList<>();
        for (Oid id = logged.id(); id != null && (below == null || id.isBelow(below)); id = logged.id()) {
            if (logged.standing() != Standing.UNASKED) {
                ids.add(id);
                standings.add(logged.standing());
            }
            logged.advance();
            if (ids.size() == LOOK_UP) {
                ask(ids, standings);
            }
        }
        if (!ids.isEmpty()) {
            ask(ids, standings);
        }
    }

    private void ask(List<Oid> ids, List<Standing> standings) {
        Set<Oid> found = stored.among(ids);
        for (int i = 0; i < ids.size(); i++) {
            judge(ids.get(i), standings.get(i), found.contains(ids.get(i)));
        }
        ids.clear();
        standings.clear();
    }

    private void judge(Oid id, Standing standing, boolean found) {
        if (standing == Standing.UNASKED) {
            return;
        }
        differences.checked++;
        if (standing == Standing.STORED && !found) {
            differences.add(Differences.Status.ABSENT, Claim.run(differences.ns, 0, id, 1, standing));
        } else if (standing == Standing.UNCONFIRMED && found) {
            surplus.accept(Claim.run(differences.ns, 0, id, 1, standing));
        }
    }
}
