package dev.oidproxy.lab.compare;

import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** A piece of work that must come out the same directly and through a proxy. */
public final class Scenario {
    /** Stands among the error codes for a run without any error. */
    public static final int OK = 0;

    /** Stands among the error codes for a connection that was closed with no reply. */
    static final int CLOSED = -1;

    /** Where a scenario may run. */
    public enum Venue {
        /** It stays inside the scratch databases, so {@code compare} runs it on users' servers. */
        ANY_SERVER,
        /** It reaches outside them, sends garbage, is very large or needs test commands. */
        TEST_SERVER,
        /** It needs a test server with authentication, TLS and only the default compressors. */
        SECURED_TEST_SERVER
    }

    @FunctionalInterface
    interface Script {
        void run(Trial trial) throws IOException;
    }

    private final String name;
    private final Script script;
    private Venue venue = Venue.ANY_SERVER;
    private Need need = Need.NOTHING;
    private Set<Integer> codes = Set.of(OK);
    private boolean leftToServer;

    private Scenario(String name, Script script) {
        this.name = name;
        this.script = script;
    }

    static Scenario of(String name, Script script) {
        return new Scenario(name, script);
    }

    Scenario onTestServer() {
        venue = Venue.TEST_SERVER;
        return this;
    }

    Scenario onSecuredServer() {
        venue = Venue.SECURED_TEST_SERVER;
        return this;
    }

    Scenario needs(Need what) {
        need = what;
        return this;
    }

    Scenario gives(Integer... possibleCodes) {
        codes = Set.of(possibleCodes);
        return this;
    }

    Scenario leavesIdsToServer() {
        leftToServer = true;
        return this;
    }

    public String name() {
        return name;
    }

    Venue venue() {
        return venue;
    }

    /**
     * The error codes that a standalone may give, over all supported versions. The parity tests check them, so that a
     * scenario cannot agree with itself by failing both ways for some unrelated reason.
     */
    public Set<Integer> possibleCodes() {
        return codes;
    }

    /** Whether even an assigning proxy may let the server make ids here. */
    public boolean mayLeaveIdsToServer() {
        return leftToServer;
    }

    /** Why it cannot run on this server, if it cannot. */
    public Optional<String> obstacle(ServerInfo server) {
        return need.test().test(server) ? Optional.empty() : Optional.of("needs " + need.description());
    }

    void run(Trial trial) throws IOException {
        script.run(trial);
    }
}
