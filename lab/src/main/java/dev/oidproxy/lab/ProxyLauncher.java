package dev.oidproxy.lab;

import java.io.IOException;
import java.util.Map;

/** Starts a proxy for the lab, which must not depend on the code that it checks. */
@FunctionalInterface
public interface ProxyLauncher {
    /** The settings are named as the flags of {@code serve}, without the leading dashes. */
    Running start(Map<String, String> settings) throws IOException;

    /** Closing it stops the proxy cleanly and ends its audit log. */
    record Running(String uri, Runnable stop) implements AutoCloseable {
        @Override
        public void close() {
            stop.run();
        }
    }
}
