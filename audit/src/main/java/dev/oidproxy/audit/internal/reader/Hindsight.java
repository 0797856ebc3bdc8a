package dev.oidproxy.audit.internal.reader;

/** What the rest of a log says of a reader that went past a document. */
public enum Hindsight {
    NO_POLLER,
    MAY_HAVE_COME_BACK,
    NEVER_CAME_BACK
}
