package dev.oidproxy.proxy;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Status;

/** A client's {@code hello}. Drivers dial the addresses in the reply, so they must all be the proxy's. */
final class HelloExchange implements Exchange {
    private final Member member;
    private final Services services;
    private final boolean awaited;

    HelloExchange(Member member, Document command, Services services) {
        this.member = member;
        this.services = services;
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
            member.heard(hello, services.journal());
        }
        if (hello.members().isEmpty()) {
            return Verdict.FORWARD;
        }
        // The connection may close, and free the reply, while listeners are being opened.
        Document copy = Document.of(reply.toByteArray());
        return new Verdict.Later(services.topology()
                .learn(member, hello)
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
