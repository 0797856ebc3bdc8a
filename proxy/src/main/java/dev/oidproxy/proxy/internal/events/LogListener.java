package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.config.Settings;
import java.util.function.Predicate;

/** Gives events to the audit log without waiting for it, and says what the log's settings mean for a write. */
public final class LogListener implements Listener {
    private final AuditLog log;
    private final Settings.Audit settings;
    private final Predicate<Runnable> afterTurn;
    private final Runnable write;
    private final ThreadLocal<long[]> records = ThreadLocal.withInitial(() -> new long[1]);

    /** @param afterTurn has the caller's event loop run a task that may block, or says that the caller is on none */
    public LogListener(AuditLog log, Settings.Audit settings, Predicate<Runnable> afterTurn) {
        this.log = log;
        this.settings = settings;
        this.afterTurn = afterTurn;
        this.write = log::writeHereIfQuick;
    }

    @Override
    public void heard(Event event) {
        if (log.spool(event)) {
            return;
        }
        log.offer(event);
        records.get()[0]++;
        askForWrite();
    }

    /** How many that a reply must wait for it has heard on the caller's thread; other loops' traffic does not count. */
    public long records() {
        return records.get()[0];
    }

    /** Runs the action, on any thread, when all that was heard is as safe as the settings ask, or the log is failing. */
    public void whenKept(Runnable action) {
        if (settings.sync() == Settings.Sync.ALWAYS) {
            log.afterSync(action);
        } else {
            log.afterWrite(action);
            askForWrite();
        }
    }

    private void askForWrite() {
        if (!afterTurn.test(write)) {
            log.writeSoon();
        }
    }

    public boolean refusesWrites() {
        return settings.onFailure() == Settings.OnFailure.REFUSE && !log.healthy();
    }
}
