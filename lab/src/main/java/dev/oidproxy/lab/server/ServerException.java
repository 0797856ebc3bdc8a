package dev.oidproxy.lab.server;

/** A server could not be found, installed or started. The message is meant for the user. */
public final class ServerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ServerException(String message) {
        super(message);
    }

    ServerException(String message, Throwable cause) {
        super(message + ": " + cause.getMessage(), cause);
    }
}
