package dev.oidproxy.sources.internal.live;

/** A way of reading that this deployment does not offer. The message is a clause that says why. */
final class Unavailable extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unavailable(String reason) {
        super(reason);
    }
}
