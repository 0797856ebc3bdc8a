package dev.oidproxy.proxy;

import dev.oidproxy.audit.Reason;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.IdInsertion;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.WriteCommand;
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

    private static final Exchange.Verdict NOTHING = new Exchange.Verdict.Substitute(new byte[0]);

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

    /** A write that lacks ids. As an exchange, it awaits the answer to a probe. */
    private final class Insert implements Exchange {
        private final Request request;
        private final WriteCommand command;
        private final WriteExchange exchange;
        private final Map<String, Reason> skipped = new HashMap<>();
        private final Deque<String> unknown = new ArrayDeque<>(1);
        private long generation;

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
                send();
            } else {
                request.connection().holdRequests();
                probe();
            }
        }

        private void lookUp(String namespace) {
            int length = request.message().header().length();
            boolean mayCrossLimit = !admitted && length <= PRE_AUTH_LIMIT && grownLength(length) > PRE_AUTH_LIMIT;
            Boolean timeSeries = mayCrossLimit ? null : services.collections().isTimeSeries(namespace);
            if (timeSeries == null) {
                unknown.add(namespace);
            } else if (timeSeries) {
                skipped.put(namespace, Reason.TIME_SERIES);
            }
        }

        private int grownLength(int length) {
            return length + command.statements() * IdInsertion.FIELD_SIZE;
        }

        private void probe() {
            generation = services.collections().generation();
            Document probe =
                    CollectionKinds.probe(unknown.element(), request.message().body());
            request.connection().ask(request.frame().header().requestId(), probe, this);
        }

        @Override
        public boolean readsReply() {
            return true;
        }

        @Override
        public Verdict answered(Document reply) {
            Boolean timeSeries = CollectionKinds.readAnswer(reply);
            if (timeSeries == null) {
                return unreadable();
            }
            admitted = true;
            String namespace = unknown.remove();
            if (CollectionKinds.showsCollection(reply)) {
                services.collections().remember(namespace, timeSeries, generation);
            }
            if (timeSeries) {
                skipped.put(namespace, Reason.TIME_SERIES);
            }
            return proceed();
        }

        @Override
        public Verdict unreadable() {
            skipped.put(unknown.remove(), Reason.PROBE_FAILED);
            return proceed();
        }

        /** The write never reached the server, so it leaves no record. */
        @Override
        public void lost() {
            request.frame().release();
            exchange.abandon();
        }

        private Verdict proceed() {
            if (unknown.isEmpty()) {
                send();
                request.connection().resumeRequests();
            } else {
                probe();
            }
            return NOTHING;
        }

        private void send() {
            try {
                exchange.assigned(services.assigner().assign(request, command, exchange.session(), skipped));
            } catch (RuntimeException | OutOfMemoryError e) {
                lost();
                throw e;
            }
            request.forward(exchange);
        }
    }
}
