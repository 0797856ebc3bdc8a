package dev.oidproxy.proxy;

import dev.oidproxy.codec.Commands;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;

/** A command that has been read and not yet sent. The message is valid until the frame is edited or sent. */
record Request(Connection connection, Frame frame, Message message, boolean expectsReply, boolean mayStream) {
    private static final Document PING =
            new DocumentBuilder().put("ping", 1).put("$db", "admin").build();

    static Request read(Connection connection, Frame frame) {
        return new Request(
                connection,
                frame,
                Message.parse(frame.plain()),
                Message.expectsReply(frame.plain()),
                Message.allowsStream(frame.plain()));
    }

    void forward(Exchange exchange) {
        connection.forward(frame, expectsReply, mayStream, exchange);
    }

    /** Answers with an error. A ping goes to the server instead, which keeps the answer's place among the replies. */
    void refuse(int code, String codeName, String why) {
        if (!expectsReply) {
            throw new ProtocolException(why);
        }
        Header header = message.header();
        int opcode = header.opcode() == Header.OP_QUERY ? Header.OP_REPLY : Header.OP_MSG;
        byte[] error = Message.encode(opcode, 0, header.requestId(), Commands.error(code, codeName, why));
        frame.release();
        connection.ask(header.requestId(), PING, new Exchange() {
            @Override
            public boolean readsReply() {
                return true;
            }

            @Override
            public Verdict answered(Document reply) {
                return unreadable();
            }

            @Override
            public Verdict unreadable() {
                return new Verdict.Substitute(error);
            }
        });
    }
}
