package dev.oidproxy.cli;

import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.proxy.ProxyServer;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Map;

/** Starts proxies in this JVM. It ignores the environment, whose settings are meant for the user's real proxy. */
final class InProcessProxy implements ProxyLauncher {
    @Override
    public Running start(Map<String, String> settings) throws IOException {
        ProxyServer server = ProxyServer.start(SettingsLoader.load(settings, Map.of()), InstantSource.system());
        return new Running(server.connectionString(), server::close);
    }
}
