package dev.oidproxy.proxy.internal.diagnostics;

/** A peer did something that ends its connection. The text says what, and never quotes what it sent. */
public final class ProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ProtocolException(String message) {
        super(message, null, false, false);
    }
}
