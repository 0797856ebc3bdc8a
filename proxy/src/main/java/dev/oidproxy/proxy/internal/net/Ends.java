package dev.oidproxy.proxy.internal.net;

import java.net.InetSocketAddress;

/** The two ends of a client's connection, as the PROXY protocol names them. Behind a balancer they are not the socket's. */
public record Ends(InetSocketAddress client, InetSocketAddress dialled) {}
