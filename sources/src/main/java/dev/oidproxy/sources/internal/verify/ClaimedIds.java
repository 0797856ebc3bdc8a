package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.verify.Claim.Standing;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks up the ids of one namespace's exact claims. An id comes once, even if it was deleted and sent again. */
final class ClaimedIds {
    private final Claims claims;
    private final String ns;

    /** Those that have the current id: for each standing, the one that reaches furthest. */
    private final List<Claim> covering = new ArrayList<>();

    private @Nullable Claim waiting;
    private @Nullable Oid id;
    private Standing standing = Standing.UNLOGGED;

    ClaimedIds(Claims claims, String ns) {
        this.claims = claims;
        this.ns = ns;
        waiting = claims.peek(ns);
        advance();
    }

    /** Null at the end. */
    @Nullable
    Oid id() {
        return id;
    }

    Standing standing() {
        return standing;
    }

    void advance() {
        for (int i = covering.size() - 1; i >= 0; i--) {
            if (covering.get(i).high().equals(id)) {
                covering.remove(i);
            }
        }
        if (id != null && !covering.isEmpty()) {
            id = new Oid(id.seconds(), id.tail() + 1);
        } else {
            id = waiting == null ? null : waiting.low();
        }
        for (; waiting != null && waiting.low().equals(id); waiting = claims.peek(ns)) {
            cover(waiting);
            claims.advance();
        }
        standing = Standing.UNLOGGED;
        for (int i = 0; i < covering.size(); i++) {
            if (covering.get(i).standing().compareTo(standing) < 0) {
                standing = covering.get(i).standing();
            }
        }
    }

    private void cover(Claim claim) {
        for (int i = 0; i < covering.size(); i++) {
            if (covering.get(i).standing() == claim.standing()) {
                if (covering.get(i).high().isBelow(claim.high())) {
                    covering.set(i, claim);
                }
                return;
            }
        }
        covering.add(claim);
    }
}
