package dev.oidproxy.proxy;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The proxy's own {@code hello}, which needs no login, on a connection that is closed afterwards. */
final class Greeter extends SimpleChannelInboundHandler<ByteBuf> {
    private static final int MAX_REPLY = 1 << 20;
    private static final int TIMEOUT_SECONDS = 5;

    /** The older name, which every version knows. */
    private static final Document HELLO =
            new DocumentBuilder().put("isMaster", 1).put("$db", "admin").build();

    private final CompletableFuture<Hello> answer = new CompletableFuture<>();

    private Greeter() {}

    static CompletableFuture<Hello> greet(SocketChannel channel) {
        Greeter greeter = new Greeter();
        channel.pipeline()
                .addLast(
                        new LengthFieldBasedFrameDecoder(ByteOrder.LITTLE_ENDIAN, MAX_REPLY, 0, 4, -4, 0, true),
                        greeter);
        channel.closeFuture().addListener(closed -> greeter.answer.completeExceptionally(new ClosedChannelException()));
        channel.eventLoop().schedule(() -> channel.close(), TIMEOUT_SECONDS, TimeUnit.SECONDS);
        channel.config().setAutoRead(true);
        channel.writeAndFlush(Unpooled.wrappedBuffer(Message.encode(Header.OP_MSG, 1, 0, HELLO)));
        return greeter.answer;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf reply) {
        answer.complete(Hello.read(
                Message.parse(Frame.view(reply, reply.readableBytes())).body()));
        context.close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
