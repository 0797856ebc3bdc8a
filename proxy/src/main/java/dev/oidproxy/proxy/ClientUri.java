package dev.oidproxy.proxy;

import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.topology.Topology;
import dev.oidproxy.proxy.internal.topology.Upstream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Writes the connection string that leads applications through the proxy. */
final class ClientUri {
    private ClientUri() {}

    static String of(Topology topology, Upstream upstream, boolean tls) {
        List<Address> addresses = topology.addresses();
        List<String> options = new ArrayList<>();
        String setName = upstream.option("replicaSet");
        if (setName == null) {
            setName = topology.setName();
        }
        if (upstream.isLoadBalanced()) {
            options.add("loadBalanced=true");
        } else if (upstream.isDirect()) {
            options.add("directConnection=true");
            addresses = addresses.subList(0, 1);
        } else if (setName != null) {
            options.add("replicaSet=" + escape(setName));
        }
        String authSource = upstream.option("authSource");
        if (authSource != null) {
            options.add("authSource=" + escape(authSource));
        }
        if (tls) {
            options.add("tls=true");
        }
        return addresses.stream().map(Address::toString).collect(Collectors.joining(",", "mongodb://", ""))
                + (options.isEmpty() ? "" : "/?" + String.join("&", options));
    }

    private static String escape(String value) {
        return URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
