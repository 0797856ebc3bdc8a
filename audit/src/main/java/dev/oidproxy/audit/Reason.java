package dev.oidproxy.audit;

/** Why a message went to the server as it came. */
public enum Reason {
    OBSERVE_MODE,
    TIME_SERIES,
    /** The server would not say whether the collection is time-series. */
    PROBE_FAILED,
    DOCUMENT_TOO_LARGE,
    BODY_TOO_LARGE,
    MESSAGE_TOO_LARGE,
    MALFORMED,
    BAD_CHECKSUM,
    UNKNOWN_SECTION,
    UNKNOWN_COMPRESSOR,
    UNKNOWN_OPCODE,
    /** A write in OP_INSERT, OP_UPDATE or OP_QUERY, which servers before 5.1 accept. */
    LEGACY_OPCODE
}
