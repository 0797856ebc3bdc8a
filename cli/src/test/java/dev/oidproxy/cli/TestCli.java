package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.lab.ProxyLauncher;

/** What the tests of the demo, which live in its package, need from this one. */
public final class TestCli {
    public static final ProxyLauncher PROXIES = new InProcessProxy();

    private TestCli() {}

    /** The standard output of a command that must succeed. */
    public static String output(String... args) {
        Invocation invocation = Invocation.of(args);
        assertThat(invocation.status()).as(invocation.err()).isEqualTo(Exit.OK);
        return invocation.out();
    }
}
