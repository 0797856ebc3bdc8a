package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Field;
import dev.oidproxy.codec.Status;
import org.jspecify.annotations.Nullable;

/** A {@code drop}, {@code dropDatabase} or {@code renameCollection}. It is logged only if the server says that it was done. */
public final class PendingDrop implements Pending {
    private final EventStream events;
    private final Client client;
    private final String ns;
    private final @Nullable String renamedTo;
    private final EventStream.Ticket ticket;

    public PendingDrop(EventStream events, Client client, Document command) {
        Field name = command.first();
        boolean rename = name.is("renameCollection");
        this.events = events;
        this.client = client;
        this.ns = rename ? name.text("") : name.is("drop") ? Commands.namespace(command) : database(command);
        this.renamedTo = rename ? command.get("to").text("") : null;
        this.ticket = events.open();
    }

    private static String database(Document command) {
        return command.get("$db").text("");
    }

    @Override
    public void answered(Document reply) {
        if (Status.of(reply).ok()) {
            events.publish(ticket, 1, (timing, index) -> new Event.Drop(timing, client, ns, renamedTo));
        } else {
            lost();
        }
    }

    @Override
    public void lost() {
        events.discard(ticket);
    }
}
