package dev.oidproxy.lab.compare;

import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.Workspace;
import java.io.IOException;
import java.util.Map;

/** The proxy that {@code compare} starts when it is given none: on a free loopback port, with a log that is not kept. */
public final class OwnProxy {
    private OwnProxy() {}

    /** @param settings further flags of {@code serve}, without the leading dashes */
    public static ProxyLauncher.Running start(ProxyLauncher launcher, String directUri, Map<String, String> settings)
            throws IOException {
        Workspace workspace = Workspace.create();
        try {
            ProxyLauncher.Running proxy =
                    launcher.startBefore(directUri, workspace.directory().resolve("audit"), settings);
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
}
