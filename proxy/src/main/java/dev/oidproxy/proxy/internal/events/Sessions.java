package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Field;
import org.jspecify.annotations.Nullable;

final class Sessions {
    private Sessions() {}

    /** Null unless the command is a retryable write or part of a transaction. */
    static @Nullable Session of(Document command) {
        Field number = command.get("txnNumber");
        if (!number.exists()) {
            return null;
        }
        long hash = command.get("lsid").document().fingerprint();
        return new Session(hash, number.number(0), command.get("autocommit").exists());
    }
}
