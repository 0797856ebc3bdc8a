package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.codec.Bson;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.DocumentBuilder;
import dev.oidproxy.codec.Field;
import dev.oidproxy.config.Address;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the proxy takes from a reply to {@code hello}.
 *
 * @param members every address that it names
 * @param generator of the ids that the server makes, which is also that of its {@code processId}
 * @param localTime in milliseconds; 0 if it gave none
 * @param term null unless it says that it is a replica set's primary
 */
public record Hello(
        Set<Address> members,
        @Nullable Address me,
        @Nullable String setName,
        boolean primary,
        boolean mongos,
        int wireVersion,
        @Nullable Long generator,
        long localTime,
        @Nullable Term term) {
    private static final int WIRE_VERSION_6_0 = 17;

    /** Which election made a primary, and which configuration it has. */
    public record Term(Oid electionId, long setVersion) {}

    public static Hello read(Document reply) {
        Field me = reply.get("me");
        Oid process = reply.get("topologyVersion").document().get("processId").oid();
        Oid election = reply.get("electionId").oid();
        return new Hello(
                members(reply),
                me.text() == null ? null : address(me),
                reply.get("setName").text(),
                reply.get("isWritablePrimary").flag(false)
                        || reply.get("ismaster").flag(false),
                reply.get("msg").text("").equals("isdbgrid"),
                (int) reply.get("maxWireVersion").number(0),
                process == null ? null : process.generator(),
                reply.get("localTime").number(0),
                election == null
                        ? null
                        : new Term(election, reply.get("setVersion").number(0)));
    }

    /** Whether it has been deposed and does not know yet. Drivers weigh the two figures in this order, by version. */
    boolean isStaleBeside(@Nullable Term newest) {
        if (term == null || newest == null) {
            return false;
        }
        boolean sameElection = term.electionId().equals(newest.electionId());
        boolean byElection = wireVersion >= WIRE_VERSION_6_0 ? !sameElection : term.setVersion() == newest.setVersion();
        return byElection ? term.electionId().isBelow(newest.electionId()) : term.setVersion() < newest.setVersion();
    }

    private static Set<Address> members(Document reply) {
        Set<Address> members = new LinkedHashSet<>();
        Field field = reply.fields();
        while (field.next()) {
            if (namesOne(field)) {
                add(members, field);
            } else if (namesSeveral(field)) {
                Field element = field.document().fields();
                while (element.next()) {
                    add(members, element);
                }
            }
        }
        return members;
    }

    private static void add(Set<Address> members, Field field) {
        if (field.text() != null) {
            members.add(address(field));
        }
    }

    /** A standalone or a mongos. A member that has yet to load its configuration names no set either, but takes no writes. */
    boolean outsideReplicaSet() {
        return primary && setName == null;
    }

    /** The reply with each address replaced. All other fields keep their bytes and their order. */
    public static Document rewrite(Document reply, UnaryOperator<Address> replace) {
        DocumentBuilder out = new DocumentBuilder();
        Field field = reply.fields();
        while (field.next()) {
            if (namesOne(field)) {
                put(out, field, replace);
            } else if (namesSeveral(field)) {
                DocumentBuilder list = new DocumentBuilder();
                Field element = field.document().fields();
                while (element.next()) {
                    put(list, element, replace);
                }
                out.putArray(field.name(), list);
            } else {
                out.copy(field);
            }
        }
        return out.build();
    }

    private static void put(DocumentBuilder out, Field field, UnaryOperator<Address> replace) {
        if (field.text() == null) {
            out.copy(field);
        } else {
            out.put(field.name(), replace.apply(address(field)).toString());
        }
    }

    private static boolean namesOne(Field field) {
        return field.is("primary") || field.is("me");
    }

    private static boolean namesSeveral(Field field) {
        return field.type() == Bson.ARRAY && (field.is("hosts") || field.is("passives") || field.is("arbiters"));
    }

    private static Address address(Field field) {
        try {
            return Address.parse(field.text(""), Address.MONGODB_PORT);
        } catch (IllegalArgumentException e) {
            throw new ProtocolException("its hello names a member by something that is no address");
        }
    }
}
