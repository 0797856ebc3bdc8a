package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Field;
import java.util.Set;

/** Recognises a login that the server would grant to whoever showed the certificate, which is the proxy. */
final class Logins {
    static final String REFUSAL = "oidproxy refuses MONGODB-X509 logins: the server sees the proxy's certificate, "
            + "not the client's. Use another mechanism, or start the proxy with --allow-x509-login";

    /** Listing the safe ones leaves no spelling of the unsafe one to overlook. */
    private static final Set<String> OWN_CREDENTIALS =
            Set.of("SCRAM-SHA-1", "SCRAM-SHA-256", "PLAIN", "GSSAPI", "MONGODB-AWS", "MONGODB-OIDC");

    private Logins() {}

    static boolean usesCertificate(String name, Document command) {
        if (!Commands.isHello(name)) {
            return name.equals("authenticate") || (name.equals("saslStart") && !bringsOwnCredentials(command));
        }
        Field speculative = command.fields();
        while (speculative.seek("speculativeAuthenticate")) {
            Document login = speculative.document();
            if (!login.first().is("saslStart") || !bringsOwnCredentials(login)) {
                return true;
            }
        }
        return false;
    }

    private static boolean bringsOwnCredentials(Document saslStart) {
        Field mechanism = saslStart.get("mechanism");
        return OWN_CREDENTIALS.contains(mechanism.text("")) && !mechanism.seek("mechanism");
    }
}
