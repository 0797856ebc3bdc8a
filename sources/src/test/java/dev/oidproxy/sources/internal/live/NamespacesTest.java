package dev.oidproxy.sources.internal.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamespacesTest {
    @ParameterizedTest
    @CsvSource({
        "shop.orders, true", "shop.systems, true", "shop.tmp.orders, true", "administration.users, true",
        "admin.users, false", "config.chunks, false", "shop.system.views, false", "shop.system.buckets.a, false",
        "shop.tmp.agg_out.1f, false", "shop.tmpAb3dE.renameCollection, false", "shop.enxcol_.a.esc, false", "'', false"
    })
    void theServersOwnAreNeverAskedAbout(String ns, boolean expected) {
        assertThat(of("", "*").has(ns)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "shop.orders, true",
        "sh*, true",
        "*.orders, true",
        "sh?p.o*, true",
        "shop?orders, true",
        "shops.*, false",
        "sho.*, false",
        "shop, false",
        "x*, false"
    })
    void knowsWhichPatternsReachIntoADatabase(String pattern, boolean expected) {
        assertThat(of("", pattern).hasDatabase("shop")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"'', '', true", "admin, '', true", "crm, '', false", "crm, shop.*, true"})
    void theDatabaseOfTheStringNarrowsUnlessPatternsAreGiven(String path, String pattern, boolean expected) {
        assertThat(of(path, pattern).has("shop.orders")).isEqualTo(expected);
    }

    private static Namespaces of(String path, String pattern) {
        List<String> patterns = pattern.isEmpty() ? List.of() : List.of(pattern);
        return Namespaces.of(
                DatabaseUri.parse("mongodb://127.0.0.1/" + path), new Selection(patterns, List.of(), null, null));
    }
}
