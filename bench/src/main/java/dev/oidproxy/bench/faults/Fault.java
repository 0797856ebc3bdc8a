package dev.oidproxy.bench.faults;

/** What goes wrong. {@link Saboteur} makes it so. */
enum Fault {
    KILL_PROXY,
    KILL_MONGOD,
    PAUSE_MONGOD,
    STEP_DOWN,
    CUT_CLIENT_MID_MESSAGE,
    CUT_CLIENT_MID_REPLY,
    CUT_SERVER_MID_MESSAGE,
    CUT_SERVER_MID_REPLY,
    STALL_READER,
    FILL_DISK,
    HANG_DISK,
    REMOVE_FILE
}
