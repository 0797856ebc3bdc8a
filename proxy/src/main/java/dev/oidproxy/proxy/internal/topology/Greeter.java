package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.Status;
import dev.oidproxy.proxy.internal.net.Frame;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The proxy's own {@code hello}, which needs no login, on a connection that is closed afterwards. */
final class Greeter extends SimpleChannelInboundHandler<ByteBuf> {
    private static final int MAX_REPLY = 1 << 20;
    private static final int TIMEOUT_SECONDS = 5;
    private static final int API_VERSION_REQUIRED = 498870;

    private final CompletableFuture<Hello> answer = new CompletableFuture<>();
    private final DocumentBuilder hello;
    private boolean namedApiVersion;

    private Greeter(DocumentBuilder hello) {
        this.hello = hello;
    }

    static CompletableFuture<Hello> greet(SocketChannel channel, boolean loadBalanced) {
        // The older name, which every version knows. A mongos behind a load balancer insists on being told of it.
        DocumentBuilder hello = new DocumentBuilder().put("isMaster", 1).put("$db", "admin");
        if (loadBalanced) {
            hello.put("loadBalanced", true);
        }
        Greeter greeter = new Greeter(hello);
        channel.pipeline()
                .addLast(
                        new LengthFieldBasedFrameDecoder(ByteOrder.LITTLE_ENDIAN, MAX_REPLY, 0, 4, -4, 0, true),
                        greeter);
        channel.closeFuture().addListener(closed -> greeter.fail(channel, new IOException("it closed the connection")));
        channel.eventLoop()
                .schedule(
                        () -> greeter.fail(channel, new IOException("it is silent")),
                        TIMEOUT_SECONDS,
                        TimeUnit.SECONDS);
        channel.config().setAutoRead(true);
        greeter.send(channel);
        return greeter.answer;
    }

    private void send(Channel channel) {
        channel.writeAndFlush(Unpooled.wrappedBuffer(Message.encode(Header.OP_MSG, 1, 0, hello.build())));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf reply) {
        Document body = Message.parse(Frame.view(reply, reply.readableBytes())).body();
        Status status = Status.of(body);
        if (status.ok()) {
            answer.complete(Hello.read(body));
            context.close();
        } else if (status.code() == API_VERSION_REQUIRED && !namedApiVersion) {
            // Only on demand, since servers before 5.0 do not know the field.
            namedApiVersion = true;
            hello.put("apiVersion", "1");
            send(context.channel());
        } else {
            // A server that is shutting down refuses hello, and a refusal says nothing of its kind or its clock.
            fail(context.channel(), new IOException("it refuses with error " + status.code()));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // A failure of TLS explains itself; the frame decoder's speaks of lengths.
        boolean explained = cause instanceof IOException || cause.getCause() instanceof IOException;
        fail(context.channel(), explained ? cause : new IOException("it speaks another protocol"));
    }

    private void fail(Channel channel, Throwable cause) {
        answer.completeExceptionally(cause);
        channel.close();
    }
}
