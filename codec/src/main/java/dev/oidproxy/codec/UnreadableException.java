package dev.oidproxy.codec;

/** A message cannot be understood. The text describes its structure and never quotes its contents. */
public final class UnreadableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Problem {
        MALFORMED,
        UNKNOWN_SECTION,
        UNKNOWN_COMPRESSOR,
        /** A compressed message claims more than the protocol allows, or yields more than it claims. */
        OVERSIZED
    }

    private final Problem problem;

    UnreadableException(Problem problem, String message) {
        // Any client can cause these at will, so they skip the cost of a stack trace.
        super(message, null, false, false);
        this.problem = problem;
    }

    static UnreadableException malformed(String message) {
        return new UnreadableException(Problem.MALFORMED, message);
    }

    public Problem problem() {
        return problem;
    }
}
