package dev.oidproxy.proxy;

/** A peer did something that ends its connection. The text says what, and never quotes what it sent. */
final class ProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    ProtocolException(String message) {
        super(message, null, false, false);
    }
}
