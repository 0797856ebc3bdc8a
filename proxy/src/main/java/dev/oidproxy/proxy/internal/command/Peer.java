package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.audit.Client;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Field;
import dev.oidproxy.proxy.internal.net.Connection;
import dev.oidproxy.proxy.internal.topology.Member;
import org.jspecify.annotations.Nullable;

/** Who is on a client connection, and which member it leads to. */
final class Peer {
    private final Member member;
    private Client client;
    private boolean introduced;
    private boolean admitted;

    Peer(Connection connection, Member member) {
        this.member = member;
        this.client = new Client(connection.number(), connection.address().toString(), null, null, null);
    }

    Member member() {
        return member;
    }

    /** Whether a probe has succeeded here, which shows that the limits before a login do not apply. */
    boolean isAdmitted() {
        return admitted;
    }

    void admitted() {
        admitted = true;
    }

    Client client() {
        return client;
    }

    void loggedInAs(@Nullable String user) {
        client = new Client(
                client.connection(), client.address(), client.app(), client.driver(), client.driverVersion(), user);
    }

    /** Like the server, takes only the first handshake that has details. */
    void introduce(Document hello) {
        Field details = hello.get("client");
        if (introduced || !details.exists()) {
            return;
        }
        Document driver = details.document().get("driver").document();
        client = new Client(
                client.connection(),
                client.address(),
                details.document().get("application").document().get("name").text(),
                driver.get("name").text(),
                driver.get("version").text(),
                client.user());
        introduced = true;
    }
}
