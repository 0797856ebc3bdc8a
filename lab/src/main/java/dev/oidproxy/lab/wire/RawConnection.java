package dev.oidproxy.lab.wire;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.bson.BsonDocument;

/**
 * Either end of a connection, message by message. It sends nothing of its own accord, not even a handshake. One
 * thread may read while another writes.
 */
public final class RawConnection implements AutoCloseable {
    static final int TIMEOUT_MILLIS = 60_000;

    /** A little above the protocol's limit, so that a mock can take in what a server would refuse. */
    private static final int MAX_MESSAGE_SIZE = 64 << 20;

    private final Socket socket;
    private final InputStream in;
    private int lastRequestId;

    public RawConnection(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** Plain TCP, with reads that time out after a minute. {@link Endpoint} adds TLS and a login. */
    public static RawConnection open(String host, int port) throws IOException {
        return new RawConnection(dial(host, port, TIMEOUT_MILLIS));
    }

    static Socket dial(String host, int port, int timeoutMillis) throws IOException {
        Socket socket = new Socket();
        try {
            socket.connect(new InetSocketAddress(host, port), timeoutMillis);
            socket.setSoTimeout(timeoutMillis);
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    public Socket socket() {
        return socket;
    }

    public int nextRequestId() {
        return ++lastRequestId;
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    public void send(Message message) throws IOException {
        write(message.bytes());
    }

    /** Returns the request id that it used. */
    public int send(OpMsg message) throws IOException {
        int requestId = nextRequestId();
        send(message.encode(requestId));
        return requestId;
    }

    /** The next message, or nothing if the peer closed or reset the connection before it began. */
    public Optional<Message> read() throws IOException {
        byte[] header;
        try {
            header = in.readNBytes(Message.HEADER_SIZE);
        } catch (SocketException | SSLException closed) {
            return Optional.empty();
        }
        if (header.length == 0) {
            return Optional.empty();
        }
        ByteBuffer fields = Documents.littleEndian(whole(header, Message.HEADER_SIZE));
        int size = fields.getInt();
        if (size < Message.HEADER_SIZE || size > MAX_MESSAGE_SIZE) {
            throw new IOException("the peer announced a message of " + size + " bytes");
        }
        int rest = size - Message.HEADER_SIZE;
        return Optional.of(
                new Message(fields.getInt(), fields.getInt(), fields.getInt(), whole(in.readNBytes(rest), rest)));
    }

    private static byte[] whole(byte[] bytes, int wanted) throws EOFException {
        if (bytes.length < wanted) {
            throw new EOFException("the connection was closed in the middle of a message");
        }
        return bytes;
    }

    public Message receive() throws IOException {
        return read().orElseThrow(() -> new EOFException("the connection was closed"));
    }

    /** Replies up to the first one without {@code moreToCome}. */
    public List<Message> receiveStream() throws IOException {
        List<Message> replies = new ArrayList<>();
        do {
            replies.add(receive());
        } while (replies.get(replies.size() - 1).moreToCome());
        return replies;
    }

    /** The bytes that arrive until the peer closes or resets the connection. */
    public byte[] readToEnd() throws IOException {
        try {
            return in.readNBytes(MAX_MESSAGE_SIZE);
        } catch (SocketException | SSLException closed) {
            return new byte[0];
        }
    }

    /** Sends the request and returns the body of the reply, whether or not it reports success. */
    public BsonDocument run(OpMsg request) throws IOException {
        send(request);
        return receive().body();
    }

    public BsonDocument run(String database, BsonDocument command) throws IOException {
        return run(OpMsg.command(database, command));
    }

    /** As {@link #run(String, BsonDocument)}, but a command error is thrown. */
    public BsonDocument require(String database, BsonDocument command) throws IOException {
        BsonDocument reply = run(database, command);
        if (reply.getNumber("ok").intValue() != 1) {
            throw new IOException(command.getFirstKey() + " failed: "
                    + reply.getString("errmsg").getValue());
        }
        return reply;
    }

    /** Ends what this side sends, and goes on reading. */
    public void halfClose() throws IOException {
        socket.shutdownOutput();
    }

    /** Closes with a TCP reset. */
    public void reset() throws IOException {
        socket.setSoLinger(true, 0);
        socket.close();
    }

    @Override
    public void close() throws IOException {
        try (socket) {
            if (!socket.isClosed()) {
                // Closing TLS waits as long as a read for the peer's farewell, which MongoDB 6.0 does not send.
                socket.setSoTimeout(1);
            }
        }
    }
}
