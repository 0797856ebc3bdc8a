package dev.oidproxy.lab.wire;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import java.io.IOException;
import java.util.List;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RawConnectionIT {
    @ParameterizedTest
    @EnumSource
    void theServerAcceptsAChecksummedInsertUnderEachCompressor(Compressor compressor) throws IOException {
        try (RawConnection connection = TestServers.shared().connect()) {
            connection.send(OpMsg.insert(TestServers.newDatabase(), "c", List.of(json("{}"), json("{a: 1}")))
                    .withFlags(OpMsg.CHECKSUM_PRESENT)
                    .encode(7)
                    .compressed(compressor));

            Message reply = connection.receive();
            assertThat(reply.responseTo()).isEqualTo(7);
            assertThat(reply.compressor()).contains(compressor);
            assertThat(reply.flags()).isEqualTo(OpMsg.CHECKSUM_PRESENT);
            assertThat(reply.body().getInt32("n").getValue()).isEqualTo(2);
        }
    }

    @Test
    void aQueryIsAnsweredWithALegacyReply() throws IOException {
        try (RawConnection connection = TestServers.shared().connect()) {
            connection.send(Message.query(1, "admin", json("{isMaster: 1}")));

            Message reply = connection.receive();
            assertThat(reply.opCode()).isEqualTo(Message.OP_REPLY);
            assertThat(reply.body().getBoolean("ismaster").getValue()).isTrue();
        }
    }

    @Test
    void logsInOverTlsWithEachMechanism() throws IOException {
        Certificates tls = Certificates.shared();
        try (Deployment server = TestServers.standalone(
                        ServerOptions.defaults().withAuth().withTls(tls));
                RawConnection root = server.connect()) {
            root.require("$external", json("{createUser: '%s', roles: []}", Certificates.CLIENT_SUBJECT));

            assertThat(userOf(server.uri())).isEqualTo(ServerOptions.USER);
            assertThat(userOf(server.uri() + "&authMechanism=SCRAM-SHA-1")).isEqualTo(ServerOptions.USER);
            assertThat(userOf(server.anonymousUri() + "&authMechanism=MONGODB-X509&tlsCertificateKeyFile="
                            + tls.client()))
                    .isEqualTo(Certificates.CLIENT_SUBJECT);
            assertThatIOException()
                    .isThrownBy(() -> userOf(server.uri().replace(ServerOptions.PASSWORD, "wrong")))
                    .withMessageContaining("Authentication failed");
        }
    }

    private static String userOf(String uri) throws IOException {
        try (RawConnection connection = Endpoint.of(uri).connect()) {
            BsonDocument status = connection.require("admin", json("{connectionStatus: 1}"));
            return status.getDocument("authInfo")
                    .getArray("authenticatedUsers")
                    .get(0)
                    .asDocument()
                    .getString("user")
                    .getValue();
        }
    }
}
