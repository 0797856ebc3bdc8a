package dev.oidproxy.proxy;

import dev.oidproxy.audit.Client;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Field;
import dev.oidproxy.config.Address;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;

/** Who is on a client connection, as far as the proxy knows. */
final class Peer {
    private Client client;
    private boolean introduced;

    Peer(long number, InetSocketAddress address) {
        String host = NetUtil.toAddressString(address.getAddress());
        this.client = new Client(number, new Address(host, address.getPort()).toString(), null, null, null);
    }

    Client client() {
        return client;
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
                driver.get("version").text());
        introduced = true;
    }

    @Override
    public String toString() {
        return "client " + client.address();
    }
}
