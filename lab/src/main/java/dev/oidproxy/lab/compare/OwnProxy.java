package dev.oidproxy.lab.compare;

import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.Workspace;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The proxy that {@code compare} starts when it is given none: on a free loopback port, with a log that is not kept. */
public final class OwnProxy {
    private OwnProxy() {}

    /** @param settings further flags of {@code serve}, without the leading dashes */
    public static ProxyLauncher.Running start(ProxyLauncher launcher, String directUri, Map<String, String> settings)
            throws IOException {
        Workspace workspace = Workspace.create();
        Map<String, String> flags = new HashMap<>(settings);
        flags.put("upstream", withoutCredentials(directUri));
        flags.put("listen", "127.0.0.1:0");
        flags.put("audit-dir", workspace.directory().resolve("audit").toString());
        try {
            ProxyLauncher.Running proxy = launcher.start(flags);
            return new ProxyLauncher.Running(proxy.uri(), () -> {
                try (workspace) {
                    proxy.close();
                }
            });
        } catch (IOException | RuntimeException e) {
            workspace.close();
            throw e;
        }
    }

    /** The proxy holds no password, and the options of a login mean nothing without one. */
    static String withoutCredentials(String uri) {
        return uri.replaceFirst("://[^/?]*@", "://")
                .replaceAll("(?i)(?<=[?&])auth(Source|Mechanism|MechanismProperties)=[^&]*&?", "")
                .replaceFirst("[?&]$", "");
    }
}
