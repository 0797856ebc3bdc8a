package dev.oidproxy.lab;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Starts a proxy for the lab, which must not depend on the code that it checks. */
@FunctionalInterface
public interface ProxyLauncher {
    /** The settings are named as the flags of {@code serve}, without the leading dashes. */
    Running start(Map<String, String> settings) throws IOException;

    /** Starts one on a free loopback port, in front of the deployment that a client's connection string names. */
    default Running startBefore(String uri, Path auditDir, Map<String, String> settings) throws IOException {
        Map<String, String> flags = new HashMap<>(settings);
        flags.put("upstream", withoutCredentials(uri));
        flags.put("listen", "127.0.0.1:0");
        flags.put("audit-dir", auditDir.toString());
        return start(flags);
    }

    /** The proxy holds no password, and the options of a login mean nothing without one. */
    private static String withoutCredentials(String uri) {
        return uri.replaceFirst("://[^/?]*@", "://")
                .replaceAll("(?i)(?<=[?&])auth(Source|Mechanism|MechanismProperties)=[^&]*&?", "")
                .replaceFirst("[?&]$", "");
    }

    /** Closing it stops the proxy cleanly and ends its audit log. */
    record Running(String uri, Runnable stop) implements AutoCloseable {
        @Override
        public void close() {
            stop.run();
        }
    }
}
