package dev.oidproxy.bench;

import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The direction of dependencies. It stands here because only this module sees all the others. */
class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.oidproxy");

    /** The testkit shares the packages of {@code lab}, and so its rules. */
    @ParameterizedTest(name = "{0} may use: {1}")
    @CsvSource({
        "objectid, ''",
        "codec, objectid",
        "config, objectid",
        "audit, objectid",
        "sources, objectid config audit",
        "proxy, objectid codec config audit sources",
        // Neither codec nor proxy: a check that shared their code could hide a mistake by repeating it.
        "lab, objectid config audit",
        "cli, objectid config audit sources proxy lab"
    })
    void aModuleUsesOnlyThoseBelowIt(String module, String below) {
        mayUseOnly(module, below.isEmpty() ? new String[0] : below.split(" "));
    }

    @ParameterizedTest(name = "{0} may use: {1}")
    @CsvSource({
        "diagnostics, ''",
        "assign, ''",
        "tls, diagnostics",
        "net, diagnostics tls",
        "events, assign",
        "fence, events",
        "topology, diagnostics tls net events",
        "command, diagnostics net assign events fence topology",
        "fleet, diagnostics events fence topology",
        "admin, diagnostics tls net events fence topology fleet"
    })
    void aPackageOfTheProxyUsesOnlyThoseBelowIt(String part, String below) {
        Stream<String> parts = Stream.of(below.split(" ")).map(name -> "proxy.internal." + name);
        Stream<String> modules =
                Stream.of("objectid", "codec", "config", "audit", part.equals("fleet") ? "sources" : "audit");
        mayUseOnly(
                "proxy.internal." + part,
                Stream.concat(parts, modules)
                        .filter(name -> !name.endsWith("."))
                        .toArray(String[]::new));
    }

    @Test
    void onlyCodeWithSocketsUsesNetty() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(
                        "objectid",
                        "codec",
                        "config",
                        "audit",
                        "proxy.internal.assign",
                        "proxy.internal.events",
                        "proxy.internal.fence"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.netty..")
                .check(CODE);
    }

    @Test
    void onlyTheFleetBringsTheDriverIntoTheProxy() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("objectid", "codec", "config", "audit", "proxy"))
                .and()
                .resideOutsideOfPackages(packages("proxy.internal.fleet"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.mongodb..", "org.bson..")
                .check(CODE);
    }

    @Test
    void nobodyUsesTheDriversInternals() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.mongodb..internal..", "org.bson..internal..")
                .check(CODE);
    }

    /** A deprecated class is exempt: it stays in its old package only to forward to a new one. */
    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.oidproxy.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(annotatedWith(Deprecated.class), DescribedPredicate.alwaysTrue())
                .check(CODE);
    }

    /** Each name stands for a package under {@code dev.oidproxy} and all within it. */
    private static void mayUseOnly(String user, String... used) {
        DescribedPredicate<JavaClass> allowed = JavaClass.Predicates.resideOutsideOfPackage("dev.oidproxy..")
                .or(JavaClass.Predicates.resideInAnyPackage(packages(user)))
                .or(JavaClass.Predicates.resideInAnyPackage(packages(used)));
        classes()
                .that()
                .resideInAnyPackage(packages(user))
                .should()
                .onlyDependOnClassesThat(allowed)
                .check(CODE);
    }

    private static String[] packages(String... names) {
        return Stream.of(names).map(name -> "dev.oidproxy." + name + "..").toArray(String[]::new);
    }
}
