package dev.oidproxy.proxy;

import dev.oidproxy.proxy.internal.net.Dialer;
import dev.oidproxy.proxy.internal.topology.Dns;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.security.Security;
import java.time.Duration;
import java.time.InstantSource;
import java.util.random.RandomGenerator;

/** What the proxy takes from the world around it. */
record Environment(
        InstantSource clock, RandomGenerator random, Dialer.Resolver resolver, Dns srvRecords, Duration srvInterval) {
    static Environment system(InstantSource clock) {
        // The JVM would keep a server's old address for 30 seconds after it moved.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        return new Environment(clock, new SecureRandom(), InetAddress::getAllByName, Dns.SYSTEM, Duration.ofMinutes(1));
    }
}
