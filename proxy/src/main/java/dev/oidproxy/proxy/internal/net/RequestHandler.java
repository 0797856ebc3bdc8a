package dev.oidproxy.proxy.internal.net;

/** Decides what happens to the requests of one connection. */
public interface RequestHandler {
    /** Takes over the frame, unless it throws, which ends the connection once earlier requests are answered. */
    void handle(Frame frame);
}
