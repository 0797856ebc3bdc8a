package dev.oidproxy.proxy;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** The names of this machine. One that does not resolve is no wrong setting: it may do so after a restart. */
final class Hosts {
    private Hosts() {}

    static InetAddress listening(Settings.Network network) throws IOException {
        try {
            return InetAddress.getByName(network.listen().host());
        } catch (UnknownHostException e) {
            throw new IOException("listen names a host that is not known: " + Failures.describe(e), e);
        }
    }

    static String advertised(Settings.Network network, InetAddress listening) throws IOException {
        if (network.advertise() != null) {
            return network.advertise();
        }
        return listening.isAnyLocalAddress() ? own() : network.listen().host();
    }

    /** For people to know a fleet's member by. */
    static String ownAddress(Address listen) {
        try {
            return new Address(own(), listen.port()).toString();
        } catch (IOException e) {
            return listen.toString();
        }
    }

    static String own() throws IOException {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            throw new IOException(
                    "this machine's own name does not resolve (" + e.getMessage() + "). Add it to the hosts"
                            + " file; only --id-scheme legacy, and listening on all addresses without --advertise, need it.",
                    e);
        }
    }
}
