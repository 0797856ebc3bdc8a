package dev.oidproxy.bench.fuzz;

final class Invariant {
    private Invariant() {}

    static void require(boolean holds, String promise) {
        if (!holds) {
            throw new AssertionError("it is not so that " + promise);
        }
    }
}
