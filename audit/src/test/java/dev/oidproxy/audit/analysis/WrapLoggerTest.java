package dev.oidproxy.audit.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WrapLoggerTest {
    /** An observer's methods have defaults, so a new one would silently never reach the live report. */
    @Test
    void itPassesOnEverythingThatAnObserverHears() {
        assertThat(WrapLogger.class.getMethods()).noneMatch(method -> method.getDeclaringClass() == Observer.class);
    }
}
