package dev.oidproxy.lab.demo;

import java.io.IOException;

/** In the order in which {@code demo all} runs them. */
public enum Experiment {
    ANATOMY("consecutive ids, split into their parts"),
    BURST("100,000 ids from one process, and a query by time"),
    PROCESSES("three processes: within a second, the generator decides the order"),
    WRAP("a counter wrap, in the standard and the monotonic scheme"),
    INTERLEAVE("how often the next id is lower, with three busy processes"),
    WHO("an id made by the driver, the server and the proxy, byte by byte"),
    SKEW("a writer with a slow clock"),
    EPOCH("ids at 2038 and 2106"),
    INDEX("ObjectIds against UUIDs and GUID strings as index keys"),
    LEGACY("ids from host name and PID, and the duplicates that follow"),
    POLLER("what a reader that pages by _id loses, without and with the fence"),
    FLEET("writers and a poller on three fenced proxies, without and with --fleet");

    private final String summary;

    Experiment(String summary) {
        this.summary = summary;
    }

    public String summary() {
        return summary;
    }

    Measurement measure(Stage stage) throws IOException {
        return switch (this) {
            case ANATOMY -> Anatomy.measure(stage);
            case BURST -> Burst.measure(stage);
            case PROCESSES -> Processes.measure(stage);
            case WRAP -> Wrap.measure(stage);
            case INTERLEAVE -> Interleave.measure(stage);
            case WHO -> Who.measure(stage);
            case SKEW -> Skew.measure(stage);
            case EPOCH -> Epoch.measure(stage);
            case INDEX -> IndexCost.measure(stage);
            case LEGACY -> Legacy.measure(stage);
            case POLLER -> Polling.measure(stage);
            case FLEET -> FleetLoss.measure(stage);
        };
    }
}
