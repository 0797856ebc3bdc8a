package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.IdInsertion;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.proxy.internal.assign.Assignment;
import dev.oidproxy.proxy.internal.assign.IdAssigner;
import dev.oidproxy.proxy.internal.command.CollectionKinds.Kind;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.events.LogListener;
import dev.oidproxy.proxy.internal.events.PendingWrite;
import dev.oidproxy.proxy.internal.net.Request;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sends each write on: finds out which of its collections are time-series, and has ids added. */
public final class WritePath {
    /** Before a login, servers close the connection on a longer message. */
    private static final int PRE_AUTH_LIMIT = 16_384;

    /** mongos asks the database's primary shard, which may be down while the write needs only the others. */
    private static final int MONGOS_PROBE_MILLIS = 3_000;

    private final IdAssigner assigner;
    private final CollectionKinds collections;
    private final EventStream events;
    private final LogListener log;

    public WritePath(IdAssigner assigner, CollectionKinds collections, EventStream events, LogListener log) {
        this.assigner = assigner;
        this.collections = collections;
        this.events = events;
        this.log = log;
    }

    void handle(Request request, WriteCommand command, Peer peer) {
        PendingWrite write = PendingWrite.arrived(
                events, peer.client(), command, request.message().body());
        long heapBytes = command.heapBytes();
        RecordedExchange exchange = new RecordedExchange(write, log, heapBytes, request.keepMemory(heapBytes));
        Set<String> lackingIds = namespacesLackingIds(command.spans());
        if (lackingIds.isEmpty()) {
            request.forward(exchange);
        } else {
            new Insert(request, peer, write, exchange).start(lackingIds);
        }
    }

    private static Set<String> namespacesLackingIds(List<Span> spans) {
        if (spans.size() == 1) {
            return Assignment.lacksId(spans.get(0)) ? Set.of(spans.get(0).namespace()) : Set.of();
        }
        Set<String> namespaces = new HashSet<>();
        for (Span span : spans) {
            if (Assignment.lacksId(span)) {
                namespaces.add(span.namespace());
            }
        }
        return namespaces;
    }

    /** A write that lacks ids. */
    private final class Insert {
        private final Request request;
        private final Peer peer;
        private final PendingWrite write;
        private final RecordedExchange exchange;
        private final Map<String, Reason> skipped = new HashMap<>();
        private final Deque<String> unknown = new ArrayDeque<>(1);
        private final boolean mongos;
        private boolean silentRetries;

        Insert(Request request, Peer peer, PendingWrite write, RecordedExchange exchange) {
            this.request = request;
            this.peer = peer;
            this.mongos = peer.member().isMongos();
            this.write = write;
            this.exchange = exchange;
        }

        void start(Set<String> namespaces) {
            Reason obstacle = assigner.obstacle(request.message(), write.command());
            if (obstacle != null) {
                write.assigned(Assignment.none(obstacle));
                request.forward(exchange);
                return;
            }
            Session session = write.session();
            if (!mongos || (session != null && !session.transaction())) {
                namespaces.forEach(this::lookUp);
            }
            if (!unknown.isEmpty() || request.frame().isHeavy()) {
                request.hold(this::abandon);
                proceed();
                return;
            }
            try {
                send(assign());
            } catch (RuntimeException | OutOfMemoryError e) {
                abandon();
                throw e;
            }
        }

        private void lookUp(String namespace) {
            int length = request.message().header().length();
            int grown = length + write.command().statements() * IdInsertion.FIELD_SIZE;
            boolean mayCrossLimit = !peer.isAdmitted() && length <= PRE_AUTH_LIMIT && grown > PRE_AUTH_LIMIT;
            Kind kind = mayCrossLimit ? null : collections.known(namespace);
            if (kind == null && mongos && collections.isSlowToAnswer(namespace)) {
                silentRetries = true;
            } else if (kind == null) {
                unknown.add(namespace);
            } else if (kind == Kind.TIME_SERIES) {
                mayBeTimeSeries(namespace, Reason.TIME_SERIES);
            }
        }

        /**
         * mongos gives every document an id, time-series or not, and so does the proxy. But the reply to a retried
         * time-series insert is like that to a first try, so nothing shows which ids were kept.
         */
        private void mayBeTimeSeries(String namespace, Reason reason) {
            if (mongos) {
                silentRetries = true;
            } else {
                skipped.put(namespace, reason);
            }
        }

        private void probe() {
            String namespace = unknown.remove();
            collections.ask(namespace, request, mongos ? MONGOS_PROBE_MILLIS : 0, kind -> {
                if (kind != null) {
                    peer.admitted();
                }
                if (kind == null || kind == Kind.TIME_SERIES) {
                    mayBeTimeSeries(namespace, kind == null ? Reason.PROBE_FAILED : Reason.TIME_SERIES);
                }
                proceed();
            });
        }

        /** While the request is held. */
        private void proceed() {
            if (!unknown.isEmpty()) {
                probe();
            } else if (request.frame().isHeavy()) {
                request.offload(this::assign, this::send);
            } else {
                send(assign());
            }
        }

        private Assignment assign() {
            int maxBody = IdAssigner.maxBody(peer.member().wireVersion(), mongos);
            return assigner.assign(
                    request.message(), write.command(), write.session(), skipped, maxBody, request.frame()::apply);
        }

        private void send(Assignment assignment) {
            write.assigned(silentRetries ? assignment.withSilentRetries() : assignment);
            request.forward(exchange);
        }

        private void abandon() {
            write.abandon();
            exchange.release().run();
        }
    }
}
