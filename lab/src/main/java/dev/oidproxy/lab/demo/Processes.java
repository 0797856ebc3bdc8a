package dev.oidproxy.lab.demo;

import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three processes that take turns. */
record Processes(List<Writer> writers, Ordering ordering) implements Measurement {
    record Writer(String app, long pid, Oid first) {}

    static Processes measure(Stage stage) throws IOException {
        try (Station proxy = stage.proxy("processes")) {
            List<WriterProcess> processes = proxy.writers("processes", WriterProcess.THREE);
            Pause.untilNextSecond();
            WriterProcess.takeTurns(processes, 4);
            Ordering ordering = Ordering.of(stage, proxy, "processes");
            List<Writer> writers = IntStream.range(0, processes.size())
                    .mapToObj(i -> new Writer(
                            processes.get(i).app(),
                            processes.get(i).pid(),
                            ordering.ids().get(i)))
                    .toList();
            return new Processes(writers, ordering);
        }
    }

    @Override
    public void print(Screen screen) {
        screen.table(
                "process|PID|generator|first counter",
                writers,
                writer -> List.of(
                        writer.app(),
                        Long.toString(writer.pid()),
                        Oid.generatorHex(writer.first().generator()),
                        HexFormat.of().toHexDigits(writer.first().counter(), 6)));
        ordering.print(screen);
        screen.text(
                "Within a second the database sorts by generator, whatever came first. The generators rank these processes %s, for as long as they live.",
                writers.stream()
                        .sorted(Comparator.comparingLong(
                                writer -> writer.first().generator()))
                        .map(Writer::app)
                        .collect(Collectors.joining(" < ")));
    }
}
