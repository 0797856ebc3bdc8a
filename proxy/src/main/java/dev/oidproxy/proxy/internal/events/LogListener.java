package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.config.Settings;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Writes events to the audit log, and says what the log's settings mean for a write. */
public final class LogListener implements Listener {
    private final AuditLog log;
    private final Settings.Audit settings;

    public LogListener(AuditLog log, Settings.Audit settings) {
        this.log = log;
        this.settings = settings;
    }

    @Override
    public void heard(Event event) {
        log.append(event);
    }

    @Override
    public void flush() {
        log.flush();
    }

    /** Completes when all that was heard is on disk. Null if replies need not wait for that. */
    public @Nullable CompletableFuture<Void> synced() {
        if (settings.sync() == Settings.Sync.PERIODIC) {
            return null;
        }
        CompletableFuture<Void> synced = new CompletableFuture<>();
        log.flush();
        log.afterSync(() -> synced.complete(null));
        return synced;
    }

    public boolean refusesWrites() {
        return settings.onFailure() == Settings.OnFailure.REFUSE && !log.healthy();
    }
}
