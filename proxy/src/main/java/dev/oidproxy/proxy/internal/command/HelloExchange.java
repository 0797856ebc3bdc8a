package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Status;
import dev.oidproxy.proxy.internal.net.Exchange;
import dev.oidproxy.proxy.internal.topology.Hello;
import dev.oidproxy.proxy.internal.topology.Member;
import dev.oidproxy.proxy.internal.topology.Topology;

/** A client's {@code hello}. Drivers dial the addresses in the reply, so they must all be the proxy's. */
final class HelloExchange implements Exchange {
    private final Member member;
    private final Topology topology;
    private final boolean awaited;

    HelloExchange(Member member, Document command, Topology topology) {
        this.member = member;
        this.topology = topology;
        this.awaited = command.get("maxAwaitTimeMS").exists();
    }

    @Override
    public boolean readsReply() {
        return true;
    }

    @Override
    public Verdict answered(Document reply) {
        Hello hello = Hello.read(reply);
        if (Status.of(reply).ok()) {
            member.heard(hello);
        }
        if (hello.members().isEmpty()) {
            return Verdict.FORWARD;
        }
        // The connection may close, and free the reply, while listeners are being opened.
        Document copy = Document.of(reply.toByteArray());
        return new Verdict.Later(topology.learn(member, hello)
                .thenApply(listeners -> new Verdict.Rewrite(Hello.rewrite(copy, listeners))));
    }

    @Override
    public Exchange following() {
        return this;
    }

    @Override
    public boolean delaysShutdown() {
        return !awaited;
    }
}
