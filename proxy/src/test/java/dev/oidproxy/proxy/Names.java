package dev.oidproxy.proxy;

import dev.oidproxy.proxy.internal.net.Dialer;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;

/** Environments whose DNS is the test's own. */
final class Names {
    private Names() {}

    static Environment resolvedBy(Dialer.Resolver resolver) {
        return new Environment(InstantSource.system(), new SecureRandom(), resolver, null, Duration.ofMinutes(1));
    }

    /** Every host is this machine. The records are by type and name, as in {@code TXT db.example.test}. */
    static Environment withRecords(Map<String, List<String>> records) {
        return new Environment(
                InstantSource.system(),
                new SecureRandom(),
                host -> InetAddress.getAllByName("127.0.0.1"),
                (name, type) -> records.getOrDefault(type + " " + name, List.of()),
                Duration.ofMillis(200));
    }
}
