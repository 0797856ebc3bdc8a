package dev.oidproxy.lab.demo;

import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Processes that make ids in the older layout, each told a host name and a PID.
 *
 * @param hostsTried how many names it took to find two with one hash
 */
record Legacy(int hostsTried, List<Attempt> attempts, List<Finding> findings) implements Measurement {
    private static final int ROUNDS = 10;

    record Identity(String story, String host, long pid) {}

    record Attempt(Identity identity, Oid id, Run result) {}

    static Legacy measure(Stage stage) throws IOException {
        Map<Long, String> hosts = new HashMap<>();
        String second;
        String first;
        do {
            second = "web-" + (hosts.size() + 1);
            first = hosts.putIfAbsent(IdGenerator.legacyGenerator(second, 0), second);
        } while (first == null);
        List<Identity> identities = List.of(
                new Identity("first", first, 7),
                new Identity("another-pid", first, 8),
                new Identity("pid-truncated", first, 7 + 65_536),
                new Identity("pid-reused", first, 7),
                new Identity("hash-collides", second, 7));

        try (Station proxy = stage.proxy("legacy")) {
            List<Station.Logged> round = withinOneSecond(
                    proxy,
                    proxy.writers(
                            "legacy",
                            identities.stream()
                                    .map(identity -> WriterProcess.Role.legacy(
                                            identity.story(), identity.host(), identity.pid()))
                                    .toList()));
            List<Attempt> attempts = IntStream.range(0, identities.size())
                    .mapToObj(i -> new Attempt(
                            identities.get(i), round.get(i).id(), round.get(i).run()))
                    .toList();
            return new Legacy(hosts.size() + 1, attempts, proxy.findings(Finding.Kind.DUPLICATE_ID));
        }
    }

    /** A round that the clock cuts in two is repeated, which leaves the counters level. */
    private static List<Station.Logged> withinOneSecond(Station proxy, List<WriterProcess> writers) throws IOException {
        for (int i = 0; i < ROUNDS; i++) {
            Pause.untilNextSecond();
            WriterProcess.takeTurns(writers, 1);
            List<Station.Logged> logged = proxy.logged("legacy");
            List<Station.Logged> round = logged.subList(logged.size() - writers.size(), logged.size());
            if (round.get(0).id().seconds() == round.get(round.size() - 1).id().seconds()) {
                return round;
            }
        }
        throw new IOException(
                writers.size() + " inserts never fitted into one second; run this on a nearer or quieter server");
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "The older layout has 3 bytes of the host name's MD5 and the low 2 bytes of the PID. Among web-1, web-2"
                        + " and so on, it took %,d names to find two with the same 3 bytes. Each process below is told its host name"
                        + " and PID, starts its counter at 0, and inserts within the same second:",
                hostsTried);
        screen.table(
                "process|host|PID|" + Ids.PARTS + "|the server's answer",
                attempts,
                attempt -> List.of(
                        attempt.identity().story(),
                        attempt.identity().host(),
                        Long.toString(attempt.identity().pid()),
                        attempt.id(),
                        attempt.result().duplicateId()
                                ? "E" + attempt.result().code() + " duplicate key"
                                : attempt.result().outcome()));
        screen.findings(findings);
        screen.text("A counter that starts at random makes such a meeting rare; './oidproxy odds' works out how rare.");
    }
}
