package dev.oidproxy.audit.internal.pipeline;

import dev.oidproxy.audit.Event;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds what a drop outdates in a table of namespaces. */
public final class Drops {
    private Drops() {}

    /** The keys that it covers. Only the drop of a whole database has to look at all of them. */
    public static List<String> covered(Event.Drop drop, Map<String, ?> namespaces) {
        Stream<String> names = drop.wholeDatabase()
                ? namespaces.keySet().stream().filter(drop::covers)
                : Stream.concat(Stream.of(drop.ns()), Stream.ofNullable(drop.renamedTo()));
        return names.filter(namespaces::containsKey).toList();
    }
}
