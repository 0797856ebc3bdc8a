package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Field;
import dev.oidproxy.proxy.internal.net.Exchange;
import dev.oidproxy.proxy.internal.net.Request;
import java.util.Set;

/**
 * What the proxy does about logins, which are otherwise the server's business.
 *
 * @param guardsIdentity whether to refuse those that the server would grant to the proxy's own certificate
 * @param recordsUsers whether the log names who has logged in
 */
public record Logins(boolean guardsIdentity, boolean recordsUsers) {
    static final String REFUSAL = "oidproxy refuses MONGODB-X509 logins: the server sees the proxy's certificate, "
            + "not the client's. Use another mechanism, or start the proxy with --allow-x509-login";

    /** Listing the safe ones leaves no spelling of the unsafe one to overlook. */
    private static final Set<String> OWN_CREDENTIALS =
            Set.of("SCRAM-SHA-1", "SCRAM-SHA-256", "PLAIN", "GSSAPI", "MONGODB-AWS", "MONGODB-OIDC");

    private static final Set<String> STEPS = Set.of("saslStart", "saslContinue", "authenticate", "logout");

    boolean refuses(String name, Document command) {
        return guardsIdentity && usesCertificate(name, command);
    }

    /**
     * Forwards a request. If it may change who is logged in, the server is asked that right behind it: its word holds
     * for every mechanism, and no credentials need be read.
     */
    void forward(Request request, String name, Exchange exchange, Peer peer) {
        Document command = request.message().command();
        if (!recordsUsers
                || !(STEPS.contains(name)
                        || command.get("speculativeAuthenticate").exists())) {
            request.forward(exchange);
            return;
        }
        Document question = new DocumentBuilder()
                .put("connectionStatus", 1)
                .copy(command.get("apiVersion"))
                .put("$db", "admin")
                .build();
        request.forwardAndAsk(exchange, question, reply -> {
            Field user = reply.get("authInfo")
                    .document()
                    .get("authenticatedUsers")
                    .document()
                    .first();
            Document names = user.document();
            peer.loggedInAs(
                    user.exists()
                            ? names.get("user").text("") + "@" + names.get("db").text("")
                            : null);
        });
    }

    private static boolean usesCertificate(String name, Document command) {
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
