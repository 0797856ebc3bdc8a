package dev.oidproxy.proxy.internal.topology;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Who is behind each port of the printed connection string. An application never learns of another mongos than those
 * in its string, so when one leaves DNS its port must lead to another. It stays with that one for as long as it can: a
 * cursor or a transaction lives on one mongos, and a driver reaches it over any connection to that address.
 */
final class StandIns {
    private final Map<Integer, Member> behind = new ConcurrentHashMap<>();
    private final Map<Integer, Member> owners = new HashMap<>();

    void printed(int port, Member owner) {
        behind.put(port, owner);
        owners.put(port, owner);
    }

    boolean isPrinted(int port) {
        return behind.containsKey(port);
    }

    boolean isEmpty() {
        return behind.isEmpty();
    }

    /** May be called from any thread. */
    Member behind(int port, Member otherwise) {
        return behind.getOrDefault(port, otherwise);
    }

    /** The lowest printed port that leads to it. */
    @Nullable
    Integer portOf(Member member) {
        return behind.keySet().stream()
                .filter(port -> member.equals(behind.get(port)))
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    /**
     * Gives each port whose server has left, or whose stand-in does not answer, to the answering server that has the
     * fewest. Returns the ports that changed hands, each with the server that it led to.
     */
    Map<Integer, Member> fill(Collection<Member> current, Collection<Member> answering) {
        List<Integer> vacant = behind.keySet().stream()
                .filter(port -> !answering.isEmpty() && isVacant(port, current, answering))
                .sorted()
                .toList();
        Map<Integer, Member> before = new HashMap<>();
        for (int port : vacant) {
            before.put(port, behind.put(port, Collections.min(answering, Comparator.comparing(this::portsOf))));
        }
        return before;
    }

    private boolean isVacant(int port, Collection<Member> current, Collection<Member> answering) {
        Member member = behind.get(port);
        // The port's own server is left alone while it is listed, as a driver would leave it.
        return !(Objects.equals(member, owners.get(port)) ? current : answering).contains(member);
    }

    private int portsOf(Member member) {
        return Collections.frequency(behind.values(), member);
    }
}
