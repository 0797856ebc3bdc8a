package dev.oidproxy.audit;

/** Who made an id. */
public enum Origin {
    /** It was on the wire: the driver or the application made it. */
    CLIENT,
    PROXY,
    SERVER,
    /** Nobody: mongod gives time-series documents no id. */
    NONE,
    /** The reply hides it. */
    UNKNOWN
}
