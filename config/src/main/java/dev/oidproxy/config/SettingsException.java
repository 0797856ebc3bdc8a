package dev.oidproxy.config;

/** Settings that cannot work. The message is for the user: it names the cause and the way out. */
public final class SettingsException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SettingsException(String message) {
        super(message);
    }
}
