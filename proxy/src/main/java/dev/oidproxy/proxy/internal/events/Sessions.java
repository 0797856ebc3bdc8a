package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Field;
import org.jspecify.annotations.Nullable;

final class Sessions {
    private Sessions() {}

    /** Null unless the command is a retryable write or part of a transaction. */
    static @Nullable Session of(Document command) {
        Document id = Document.EMPTY;
        long number = 0;
        boolean numbered = false;
        boolean transaction = false;
        Field field = command.fields();
        while (field.next()) {
            if (field.is("lsid")) {
                id = field.document();
            } else if (field.is("txnNumber")) {
                numbered = true;
                number = field.number(0);
            } else {
                transaction |= field.is("autocommit");
            }
        }
        return numbered ? new Session(id.fingerprint(), number, transaction) : null;
    }
}
