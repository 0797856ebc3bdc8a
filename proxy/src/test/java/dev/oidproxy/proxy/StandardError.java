package dev.oidproxy.proxy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Collects what the proxy logs until it is closed. */
final class StandardError implements AutoCloseable {
    private final PrintStream original = System.err;
    private final ByteArrayOutputStream captured = new ByteArrayOutputStream();

    private StandardError() {}

    static StandardError capture() {
        StandardError log = new StandardError();
        System.setErr(new PrintStream(log.captured, true, StandardCharsets.UTF_8));
        return log;
    }

    String text() {
        return captured.toString(StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
        System.setErr(original);
        original.print(text());
    }
}
