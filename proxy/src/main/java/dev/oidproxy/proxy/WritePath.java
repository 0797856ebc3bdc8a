package dev.oidproxy.proxy;

import dev.oidproxy.audit.Reason;
import dev.oidproxy.codec.IdInsertion;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.proxy.CollectionKinds.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** One connection's writes: finds out which collections are time-series, has ids added, and sends them on. */
final class WritePath {
    /** Before a login, servers close the connection on a longer message. */
    private static final int PRE_AUTH_LIMIT = 16_384;

    private final Peer peer;
    private final Services services;

    /** Whether a probe has succeeded here, which shows that the pre-authentication limit does not apply. */
    private boolean admitted;

    WritePath(Peer peer, Services services) {
        this.peer = peer;
        this.services = services;
    }

    void handle(Request request, WriteCommand command) {
        WriteExchange exchange = new WriteExchange(request, command, peer.client(), services);
        Set<String> lackingIds = new HashSet<>();
        for (Span span : command.spans()) {
            if (Assignment.lacksId(span)) {
                lackingIds.add(span.namespace());
            }
        }
        if (lackingIds.isEmpty()) {
            request.forward(exchange);
        } else {
            new Insert(request, command, exchange).start(lackingIds);
        }
    }

    /** A write that lacks ids. */
    private final class Insert {
        private final Request request;
        private final WriteCommand command;
        private final WriteExchange exchange;
        private final Map<String, Reason> skipped = new HashMap<>();
        private final Deque<String> unknown = new ArrayDeque<>(1);

        Insert(Request request, WriteCommand command, WriteExchange exchange) {
            this.request = request;
            this.command = command;
            this.exchange = exchange;
        }

        void start(Set<String> namespaces) {
            Reason obstacle = services.assigner().obstacle(request.message(), command);
            if (obstacle != null) {
                exchange.assigned(Assignment.none(obstacle));
                request.forward(exchange);
                return;
            }
            // mongos gives every document an id, time-series or not.
            if (!request.connection().member().isMongos()) {
                namespaces.forEach(this::lookUp);
            }
            if (unknown.isEmpty()) {
                try {
                    send();
                } catch (RuntimeException | OutOfMemoryError e) {
                    exchange.abandon();
                    throw e;
                }
            } else {
                request.hold(exchange::abandon);
                probe();
            }
        }

        private void lookUp(String namespace) {
            int length = request.message().header().length();
            boolean mayCrossLimit = !admitted && length <= PRE_AUTH_LIMIT && grownLength(length) > PRE_AUTH_LIMIT;
            Kind kind = mayCrossLimit ? null : services.collections().known(namespace);
            if (kind == null) {
                unknown.add(namespace);
            } else if (kind == Kind.TIME_SERIES) {
                skipped.put(namespace, Reason.TIME_SERIES);
            }
        }

        private int grownLength(int length) {
            return length + command.statements() * IdInsertion.FIELD_SIZE;
        }

        private void probe() {
            String namespace = unknown.remove();
            services.collections().ask(namespace, request, kind -> {
                admitted |= kind != null;
                if (kind == null || kind == Kind.TIME_SERIES) {
                    skipped.put(namespace, kind == null ? Reason.PROBE_FAILED : Reason.TIME_SERIES);
                }
                if (unknown.isEmpty()) {
                    send();
                } else {
                    probe();
                }
            });
        }

        private void send() {
            exchange.assigned(services.assigner().assign(request, command, exchange.session(), skipped));
            request.forward(exchange);
        }
    }
}
