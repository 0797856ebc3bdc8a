package dev.oidproxy.proxy;

import com.mongodb.spi.dns.DnsClient;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.security.Security;
import java.time.InstantSource;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What the proxy takes from the world around it.
 *
 * @param srvRecords null for the system's DNS
 */
record Environment(
        InstantSource clock,
        RandomGenerator random,
        Dialer.Resolver resolver,
        @Nullable DnsClient srvRecords) {
    static Environment system(InstantSource clock) {
        // The JVM would keep a server's old address for 30 seconds after it moved.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        return new Environment(clock, new SecureRandom(), InetAddress::getAllByName, null);
    }
}
