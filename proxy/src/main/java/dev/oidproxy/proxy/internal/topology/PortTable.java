package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.config.Address;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which port stands for which server, on all members of a fleet. A server keeps its port until it is retired. */
public record PortTable(long version, List<Row> rows) {
    public static final PortTable EMPTY = new PortTable(0, List.of());
    public static final int MAX_ROWS = 1024;

    /**
     * @param standIn whether the port's own server has left
     * @param process tells that two names are one mongos, which has no name of its own as a replica set's member does
     */
    public record Row(
            int port,
            Address server,
            boolean standIn,
            @Nullable Long process) {}

    public PortTable {
        rows = List.copyOf(rows);
    }

    @Nullable
    Integer portOf(Address server) {
        return owners().filter(row -> row.server().equals(server))
                .map(Row::port)
                .findFirst()
                .orElse(null);
    }

    Optional<Address> serverAt(int port) {
        return rows.stream().filter(row -> row.port() == port).map(Row::server).findFirst();
    }

    boolean has(int port) {
        return serverAt(port).isPresent();
    }

    Set<Address> servers() {
        return owners().map(Row::server).collect(Collectors.toSet());
    }

    private Stream<Row> owners() {
        return rows.stream().filter(row -> !row.standIn());
    }

    PortTable without(Set<Address> retired) {
        return new PortTable(
                version,
                rows.stream()
                        .filter(row -> row.standIn() || !retired.contains(row.server()))
                        .toList());
    }

    /** This table itself if the claims add nothing, else the next version. */
    PortTable with(Claims claims) {
        List<Row> next = new ArrayList<>(without(claims.retired()).rows());
        next.removeIf(row -> row.standIn()
                && claims.refilled().contains(row.port())
                && claims.standIns().containsKey(row.port()));
        claims.standIns().forEach((port, server) -> {
            if (isFree(next, port)) {
                next.add(new Row(port, server, true, null));
            }
        });
        Set<Address> own = claims.servers().stream().map(Claims.Server::name).collect(Collectors.toSet());
        List<Claims.Server> newcomers = new ArrayList<>();
        for (Claims.Server server : claims.servers()) {
            if (!recognise(next, server, own)) {
                newcomers.add(server);
            }
        }
        // Those that can stay where they are come first, so that no other is put in their way.
        newcomers.sort(Comparator.comparing((Claims.Server server) -> !server.fixed())
                .thenComparing(server -> !isFree(next, server.port())));
        newcomers.forEach(server -> admit(next, server, claims.spare()));
        next.sort(Comparator.comparing(Row::port));
        return Set.copyOf(next).equals(Set.copyOf(rows)) || next.size() > MAX_ROWS
                ? this
                : new PortTable(version + 1, next);
    }

    /** Returns whether the rows have the server, under this name or under one that only other proxies use. */
    private static boolean recognise(List<Row> rows, Claims.Server server, Set<Address> ownNames) {
        Long process = server.process();
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            if (!row.standIn() && row.server().equals(server.name())) {
                if (process != null) {
                    rows.set(i, new Row(row.port(), row.server(), false, process));
                }
                return true;
            }
        }
        Optional<Row> alias = rows.stream()
                .filter(row -> process != null && process.equals(row.process()) && !ownNames.contains(row.server()))
                .findFirst();
        alias.ifPresent(row -> rows.add(new Row(row.port(), server.name(), false, process)));
        return alias.isPresent();
    }

    /** A newcomer relieves a stand-in, or the ports would grow in number with every server that is replaced. */
    private static void admit(List<Row> rows, Claims.Server server, List<Integer> spare) {
        Stream<Integer> relieved =
                rows.stream().filter(Row::standIn).map(Row::port).sorted();
        Stream<Integer> wanted = server.fixed()
                ? Stream.of(server.port())
                : Stream.concat(relieved, Stream.concat(Stream.of(server.port()), spare.stream()));
        wanted.filter(port -> rows.stream().noneMatch(row -> row.port() == port && !row.standIn()))
                .findFirst()
                .ifPresent(port -> {
                    rows.removeIf(row -> row.port() == port);
                    rows.add(new Row(port, server.name(), false, server.process()));
                });
    }

    private static boolean isFree(List<Row> rows, int port) {
        return rows.stream().noneMatch(row -> row.port() == port);
    }
}
