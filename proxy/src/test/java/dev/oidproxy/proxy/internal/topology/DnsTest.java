package dev.oidproxy.proxy.internal.topology;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.config.Address;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Look-ups over UDP, at a name server of the test's own. */
class DnsTest {
    private static final int HEADER = 12;
    private static final int TXT = 16;
    private static final int SRV = 33;
    private static final int NO_ERROR = 0;
    private static final int SERVER_FAILURE = 2;
    private static final int NO_SUCH_NAME = 3;

    private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getByName("127.0.0.1"));

    DnsTest() throws IOException {}

    @AfterEach
    void stop() {
        socket.close();
    }

    @Test
    void hostsAreSortedAndATxtRecordMayComeInPieces() throws IOException {
        Upstream upstream = answered(
                NO_ERROR,
                Map.of(
                        SRV, List.of(srv("b.Example.test", 2), srv("a.example.test", 1)),
                        TXT, List.of(strings("authSource=acc", "ounts&replicaSet=rs"))));
        upstream.lookUpOptions();

        assertThat(upstream.seeds())
                .containsExactly(Address.parse("a.example.test:1", 0), Address.parse("b.Example.test:2", 0));
        assertThat(upstream.option("authSource")).isEqualTo("accounts");
        assertThat(upstream.option("replicaSet")).isEqualTo("rs");
    }

    @ParameterizedTest
    @ValueSource(ints = {NO_ERROR, NO_SUCH_NAME})
    void theTxtRecordMayBeMissingButTheSrvRecordsMayNot(int status) throws IOException {
        Upstream upstream = answered(status, Map.of());
        upstream.lookUpOptions();

        assertThat(upstream.option("authSource")).isNull();
        assertThatThrownBy(upstream::seeds)
                .isInstanceOf(IOException.class)
                .hasMessageContaining("no SRV record for _mongodb._tcp.db.example.test");
    }

    @ParameterizedTest
    @ValueSource(strings = {"example.test", "a.notexample.test", "a.example.test.elsewhere.test"})
    void oneHostOutsideTheDomainSpoilsTheAnswer(String host) {
        Upstream upstream = answered(NO_ERROR, Map.of(SRV, List.of(srv("a.example.test", 1), srv(host, 1))));

        assertThatThrownBy(upstream::seeds).hasMessageContainingAll(host, "hosts must end in .example.test");
    }

    @Test
    void twoTxtRecordsAreRefused() {
        Upstream upstream = answered(NO_ERROR, Map.of(TXT, List.of(strings("authSource=a"), strings("replicaSet=b"))));

        assertThatThrownBy(upstream::lookUpOptions).hasRootCauseMessage("there are 2, and only one is allowed");
    }

    @Test
    void aFailingServerIsNotTakenForAnEmptyAnswer() {
        Upstream upstream = answered(SERVER_FAILURE, Map.of());

        assertThatThrownBy(upstream::lookUpOptions).isInstanceOf(IOException.class);
        assertThatThrownBy(upstream::seeds).hasMessageContainingAll("db.example.test", "server failure");
    }

    private Upstream answered(int status, Map<Integer, List<byte[]>> records) {
        new Thread(() -> {
                    try {
                        while (true) {
                            DatagramPacket packet = new DatagramPacket(new byte[512], 512);
                            socket.receive(packet);
                            packet.setData(
                                    answer(Arrays.copyOf(packet.getData(), packet.getLength()), status, records));
                            socket.send(packet);
                        }
                    } catch (IOException closed) {
                        // The test is over.
                    }
                })
                .start();
        return new Upstream("mongodb+srv://db.example.test", Dns.at("dns://127.0.0.1:" + socket.getLocalPort()));
    }

    /** The query with its flags changed and the records behind it, each of which points back at the question's name. */
    private static byte[] answer(byte[] query, int status, Map<Integer, List<byte[]>> records) {
        short type = ByteBuffer.wrap(query).getShort(query.length - 4);
        List<byte[]> found = records.getOrDefault((int) type, List.of());
        ByteBuffer out = ByteBuffer.allocate(512).put(query);
        out.putShort(2, (short) (0x8180 | status)).putShort(6, (short) found.size());
        for (byte[] data : found) {
            out.putShort((short) (0xC000 | HEADER))
                    .putShort(type)
                    .putShort((short) 1)
                    .putInt(60);
            out.putShort((short) data.length).put(data);
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    private static byte[] srv(String host, int port) {
        byte[] name = strings((host + ".").split("\\.", -1));
        return ByteBuffer.allocate(6 + name.length)
                .putInt(0)
                .putShort((short) port)
                .put(name)
                .array();
    }

    private static byte[] strings(String... parts) {
        StringBuilder counted = new StringBuilder();
        for (String part : parts) {
            counted.append((char) part.length()).append(part);
        }
        return counted.toString().getBytes(US_ASCII);
    }
}
