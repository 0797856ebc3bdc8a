package dev.oidproxy.proxy.internal.diagnostics;

import java.util.concurrent.atomic.AtomicLong;

/** Names and counts the clients lost for want of a file descriptor, which would otherwise look like a server's fault. */
public final class Descriptors {
    public static final String WAY_OUT = "Raise it with 'ulimit -n' or systemd's LimitNOFILE";

    private final PeerWarnings warnings;
    private final AtomicLong failures = new AtomicLong();
    private final AtomicLong refusals = new AtomicLong();

    public Descriptors(PeerWarnings warnings) {
        this.warnings = warnings;
    }

    /** Neither Java nor Netty gives the error's number. */
    public static boolean ranOut(Throwable failure) {
        return Failures.describe(failure).contains("Too many open files");
    }

    /** The system gave no socket. */
    public void failed(String action) {
        failures.incrementAndGet();
        warnings.about(action, new ProtocolException("the proxy has reached the limit on open files. " + WAY_OUT));
    }

    /** A client was turned away so that it would not come to that. */
    public void countRefusal() {
        refusals.incrementAndGet();
    }

    public long failures() {
        return failures.get();
    }

    public long shortages() {
        return failures.get() + refusals.get();
    }
}
