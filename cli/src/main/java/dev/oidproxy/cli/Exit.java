package dev.oidproxy.cli;

/** The exit statuses, on which scripts rely. */
final class Exit {
    static final int OK = 0;
    /** Findings under {@code --fail-on}, differences, or an id that was not found. */
    static final int FOUND = 1;

    static final int USAGE = 2;
    static final int COULD_NOT_RUN = 3;

    private Exit() {}
}
