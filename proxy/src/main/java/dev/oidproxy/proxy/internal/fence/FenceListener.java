package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Event;
import dev.oidproxy.codec.Status;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.events.Listener;
import dev.oidproxy.proxy.internal.events.PendingWrite;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tells the fence of each write and transaction. */
public final class FenceListener implements Listener {
    private final Fence fence;
    private final Map<PendingWrite, Fence.Claim> claims = new ConcurrentHashMap<>();

    public FenceListener(Fence fence) {
        this.fence = fence;
    }

    @Override
    public void heard(Event event) {
        if (fence.isUsed() && event instanceof Event.Transaction news) {
            fence.heard(news);
        }
    }

    @Override
    public void primaryChanged() {
        if (fence.isUsed()) {
            fence.clientsWaited();
        }
    }

    @Override
    public void arrived(PendingWrite write) {
        Fence.Claim claim = fence.isUsed()
                ? fence.arrived(write.command(), write.session(), write.client().app())
                : null;
        if (claim != null) {
            claims.put(write, claim);
        }
    }

    @Override
    public void reuses(PendingWrite write, Oid first) {
        Optional.ofNullable(claims.get(write)).ifPresent(claim -> fence.reuses(claim, first));
    }

    @Override
    public void ended(PendingWrite write, @Nullable Status status, List<Event.Write> records) {
        Fence.Claim claim = claims.isEmpty() ? null : claims.remove(write);
        if (claim != null) {
            fence.ended(claim, status, records);
        }
    }

    @Override
    public void abandoned(PendingWrite write) {
        Optional.ofNullable(claims.remove(write)).ifPresent(fence::abandoned);
    }
}
