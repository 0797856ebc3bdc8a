package dev.oidproxy.lab.wire;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.bson.BsonDocument;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A scripted far end on a free loopback port, for faults that a real server cannot show. */
public final class MockServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MockServer.class);

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    /** Serves one connection on a thread of its own. The connection is closed when it returns. */
    @FunctionalInterface
    public interface Handler {
        void serve(RawConnection client) throws IOException;
    }

    /** Takes a bound listener, which may be one for TLS. */
    public MockServer(ServerSocket listener, Handler handler) {
        this.listener = listener;
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket socket = listener.accept();
                sockets.add(socket);
                inBackground(() -> {
                    try (socket) {
                        handler.serve(new RawConnection(socket));
                    } finally {
                        sockets.remove(socket);
                    }
                });
            }
        });
    }

    public static MockServer start(Handler handler) throws IOException {
        return new MockServer(new ServerSocket(0, 128, InetAddress.getLoopbackAddress()), handler);
    }

    /** Answers each request that expects an answer. */
    public static MockServer answering(Function<Message, BsonDocument> answer) throws IOException {
        return start(client -> {
            for (Optional<Message> next = client.read(); next.isPresent(); next = client.read()) {
                BsonDocument body = answer.apply(next.get());
                if (!next.get().moreToCome()) {
                    client.send(next.get().answer(client.nextRequestId(), body));
                }
            }
        });
    }

    /** Passes messages between each client and a server, through the two functions. */
    public static MockServer relay(
            String host, int port, UnaryOperator<Message> requests, UnaryOperator<Message> replies) throws IOException {
        return start(client -> {
            try (RawConnection server = RawConnection.open(host, port)) {
                server.socket().setSoTimeout(0);
                inBackground(() -> {
                    try {
                        pump(client, requests, server);
                    } finally {
                        server.halfClose();
                    }
                });
                pump(server, replies, client);
            }
        });
    }

    private static void pump(RawConnection from, UnaryOperator<Message> edit, RawConnection to) throws IOException {
        for (Optional<Message> next = from.read(); next.isPresent(); next = from.read()) {
            to.send(edit.apply(next.get()));
        }
    }

    private interface Task {
        void run() throws IOException;
    }

    private static void inBackground(Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (IOException e) {
                        LOG.debug("A mock's connection ended", e);
                    }
                },
                "mock-server");
        thread.setDaemon(true);
        thread.start();
    }

    public int port() {
        return listener.getLocalPort();
    }

    public String uri() {
        return "mongodb://127.0.0.1:" + port();
    }

    @Override
    public void close() {
        try {
            listener.close();
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
