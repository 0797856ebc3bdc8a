package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.CREATE_TIME_SERIES;
import static dev.oidproxy.lab.compare.Fixtures.measurement;
import static dev.oidproxy.lab.compare.Fixtures.numbered;

import dev.oidproxy.lab.wire.OpMsg;
import java.util.List;
import java.util.stream.Stream;

/** Kinds of collection. Only time-series treats a document with an id differently, so the proxy must detect it. */
final class CollectionScenarios {

    private CollectionScenarios() {}

    static List<Scenario> all() {
        return Stream.concat(timeSeries().map(scenario -> scenario.needs(Need.V5)), others())
                .toList();
    }

    private static Stream<Scenario> timeSeries() {
        return Stream.of(
                Scenario.of("time-series: no id", t -> {
                    t.prepare(t.command(CREATE_TIME_SERIES));
                    t.ask(measurements(t));
                    t.ask(t.insertInline(t.documents(measurement(2, "v: 3"))));
                }),
                Scenario.of("time-series: created without the proxy", t -> {
                    t.prepareDirectly(t.command(CREATE_TIME_SERIES));
                    t.ask(measurements(t));
                }),
                Scenario.of("time-series: duplicate and array ids", t -> {
                    t.prepare(t.command(CREATE_TIME_SERIES));
                    t.ask(t.insert(
                            measurement(0, "_id: 1"),
                            measurement(1, "_id: 1"),
                            measurement(2, "_id: [1]"),
                            measurement(3, "v: 1")));
                }),
                Scenario.of("time-series: replaces an ordinary collection", t -> {
                    t.prepare(t.command("{create: '@c'}"));
                    t.ask(measurements(t));
                    t.prepare(t.command("{drop: '@c'}"));
                    t.prepare(t.command(CREATE_TIME_SERIES));
                    t.ask(measurements(t));
                }),
                Scenario.of("time-series: replaced by an ordinary collection", t -> {
                    t.prepare(t.command(CREATE_TIME_SERIES));
                    t.ask(measurements(t));
                    t.prepare(t.command("{drop: '@c'}"));
                    t.ask(measurements(t));
                }),
                Scenario.of("time-series: create and insert pipelined", t -> {
                    t.send(t.command(CREATE_TIME_SERIES));
                    t.send(measurements(t));
                    t.hear();
                    t.hear();
                }));
    }

    private static Stream<Scenario> others() {
        return Stream.of(
                created("capped", "capped: true, size: 4096"),
                created("clustered", "clusteredIndex: {key: {_id: 1}, unique: true}")
                        .needs(Need.V6),
                created("view", "viewOn: '@c_source', pipeline: []").gives(166),
                created(
                                "validator that forbids _id",
                                "validator: {$jsonSchema: {additionalProperties: false, properties: {i: {}}}}")
                        .gives(121),
                created("validator that requires _id", "validator: {_id: {$type: 'objectId'}}"));
    }

    static OpMsg measurements(Trial t) {
        return t.insert(measurement(0, "v: 1"), measurement(1, "v: 2"));
    }

    private static Scenario created(String name, String options) {
        return Scenario.of("collection: " + name, t -> {
            t.prepare(t.command("{create: '@c', " + options + "}"));
            t.ask(t.insert(numbered(1)));
        });
    }
}
