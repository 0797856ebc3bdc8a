package dev.oidproxy.cli;

import static dev.oidproxy.cli.Browser.eventually;
import static dev.oidproxy.cli.BusyLog.BILLING;
import static dev.oidproxy.cli.BusyLog.CHECKOUT;
import static dev.oidproxy.cli.BusyLog.CLONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.internal.live.LivePage;
import dev.oidproxy.audit.internal.live.Panel;
import dev.oidproxy.audit.report.Review;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import tools.jackson.databind.JsonNode;

/** Uses the page in a browser, with the pointer and the keyboard. */
@Tag("browser")
class HtmlReportIT {
    private static final String ORDER = "#namespaces .order figure:first-child";
    private static final int LOST = 0xf0506a;

    @TempDir
    static Path directory;

    private static Browser browser;
    private static String busyLog;
    private static Path busy;
    private static Path hostile;

    @BeforeAll
    static void start() throws IOException {
        busyLog = BusyLog.write(directory.resolve("the shop's log"), false);
        busy = page(busyLog);
        hostile = page(SampleLog.write(directory.resolve("sample")));
        browser = new Browser();
    }

    @AfterEach
    void nothingFailedOrWasRefused() {
        assertThat(browser.console()).isEmpty();
    }

    @AfterAll
    static void stop() {
        browser.close();
    }

    @Test
    void theVerdictTotalsAndFindingsComeFirstInTheWordsOfTheOtherFormats() throws IOException {
        JsonNode json = Invocation.of("report", busyLog, "--format", "json").json();
        browser.open(busy);

        assertThat(browser.texts("h1, .verdict li"))
                .containsExactlyElementsOf(json.get("headlines")
                        .valueStream()
                        .map(JsonNode::asString)
                        .toList());
        assertThat(browser.texts("h2"))
                .startsWith("What was reviewed", "What could not be seen", "Findings", "Namespaces");
        assertThat(browser.text("#totals"))
                .contains(json.at("/coverage/statement").asString(), "203,800 client", "240 server");
        assertThat(browser.texts(".finding h3"))
                .hasSize(json.get("findings").size())
                .first()
                .asString()
                .contains("missed 30 of 160 documents in shop.orders");
        assertThat(browser.texts(".namespace .stats").get(0))
                .contains("60\nmissed, summed over 2 readers\nand possibly 20");
        assertThat(browser.run("return performance.getEntriesByType('resource').length"))
                .isEqualTo(0L);
        assertThat(Files.readString(busy)).contains("Leon Sorokin", "Permission is hereby granted");
    }

    @Test
    void everyCommandRunsAsPrintedAndIsCopiedWhole() throws Exception {
        browser.open(busy);
        browser.one(".finding .command .copy").click();
        assertThat(browser.clipboard()).isEqualTo(browser.texts(".command code").get(0));
        browser.one(".finding", "out_of_order").click();
        browser.one(".examples .open").click();

        // Those that fetch documents need a database.
        List<String> lines = browser.texts(".command code").stream()
                .filter(line -> !line.contains("env:"))
                .toList();

        assertThat(lines).hasSizeGreaterThan(5);
        for (String line : lines) {
            Invocation result = Invocation.throughShell(line);
            assertThat(result.status()).as(line + result.err()).isEqualTo(Exit.OK);
            assertThat(result.out()).as(line).containsAnyOf(BILLING, CLONE);
        }
    }

    @Test
    void copyingWorksWithoutTheClipboardApiAsOverPlainHttp() {
        browser.open(busy);
        browser.run("navigator.clipboard.writeText = undefined");

        browser.one(".finding .command .copy").click();
        assertThat(browser.clipboard()).isEqualTo(browser.texts(".command code").get(0));
        browser.one(".examples .copy").click();
        assertThat(browser.clipboard()).isEqualTo(BusyLog.billingId(0).toString());
    }

    @Test
    void whatACopyLacksIsOnItsNamespacesCard() throws IOException {
        List<String> ids = IntStream.range(0, BusyLog.ROUNDS)
                .mapToObj(round -> BusyLog.checkoutId(round).toString())
                .toList();
        Path copy = Files.write(directory.resolve("copy.txt"), ids);

        browser.open(page(busyLog, "--ns", "shop.orders", "--copy", copy.toString()));

        assertThat(browser.text(".stats")).contains("40\nmissing from the copy");
        browser.one(".stats a").click();
        assertThat(browser.text(":target")).contains("missing_from_copy");
    }

    @Test
    void aFindingLeadsToItsNamespaceGeneratorAndChart() {
        browser.open(busy);
        WebElement clock = browser.one(".finding", "clock_skew");

        clock.findElement(By.linkText("shop.orders")).click();
        assertThat(browser.text(":target h3")).isEqualTo("shop.orders");
        clock.findElement(By.linkText("Clock offsets")).click();
        assertThat(browser.text(":target figcaption b")).isEqualTo("Clock offsets");
        browser.one(".finding", "cloned_generator")
                .findElement(By.linkText("Counter"))
                .click();
        assertThat(browser.text(":target figcaption b")).contains(CLONE);
        clock.findElement(By.cssSelector(".links .open")).click();
        assertThat(browser.text("dialog")).contains(BILLING, "billing", "10.0.3.4", "−3 s");
    }

    @Test
    void theOrderChartMarksTheLossesOfTheChosenReader() {
        browser.open(busy);
        assertThat(browser.texts(".readers label"))
                .containsExactly(
                        "sync on 10.0.3.2 30 missed, 10 possibly",
                        "export on 10.0.3.3 30 missed, 10 possibly",
                        "backfill on 10.0.3.8");
        assertThat(browser.pixels(ORDER, LOST)).isGreaterThan(500);
        assertThat(browser.texts(ORDER + " .axis").subList(0, 2))
                .containsExactly("Rank by _id, from lowest to highest", "Arrival (UTC)");

        browser.one(".readers label", "backfill").click();
        eventually(() -> assertThat(browser.pixels(ORDER, LOST)).isZero());

        browser.one(".finding", "export on 10.0.3.3 missed")
                .findElement(By.linkText("Order of ids"))
                .click();
        assertThat(browser.text(".readers label:has(:checked)")).startsWith("export");
        eventually(() -> assertThat(browser.pixels(":target", LOST)).isGreaterThan(500));
    }

    @Test
    void filtersNarrowEverySectionAndSaySo() {
        browser.open(busy);

        browser.one("#choose-ns").sendKeys("shop.carts");
        assertThat(browser.texts(".namespace h3")).containsExactly("shop.carts");
        assertThat(generators()).containsExactly(CLONE);
        assertThat(browser.texts(".finding h3")).hasSize(2).allMatch(text -> text.contains("carts"));
        assertThat(browser.text(".controls .notice")).contains("only what concerns shop.carts");

        browser.one("#choose-app").sendKeys("billing");
        assertThat(browser.texts(".finding, .namespace")).isEmpty();
        assertThat(browser.text("#findings")).contains("The filter hides");

        browser.one("button", "Show all").click();
        assertThat(browser.texts(".namespace h3")).hasSize(4);
        browser.one("#choose-app").sendKeys("billing");
        assertThat(browser.texts(".namespace h3")).containsExactly("shop.orders");
        assertThat(generators()).containsExactly(BILLING);
        assertThat(browser.text("#findings")).contains("clock of billing").doesNotContain(CLONE);

        // The verdict's link leads to a finding that the filter has hidden.
        browser.one(".verdict a", CLONE).click();
        assertThat(browser.text(":target h3")).contains(CLONE);
    }

    @Test
    void tablesSortAllTheirRowsAndKeepTheUnknownLast() {
        browser.open(busy);
        String names = "#namespaces td:first-child";

        browser.one("#namespaces .sort", "Late").click();
        assertThat(browser.texts(names)).containsExactly("shop.carts", "shop.orders", "shop.events", "shop.metrics");
        browser.one("#namespaces .sort", "Late").click();
        assertThat(browser.texts(names)).containsExactly("shop.events", "shop.orders", "shop.carts", "shop.metrics");
        browser.one("#namespaces .sort", "Namespace").click();
        assertThat(browser.texts(names)).isSorted();

        assertThat(generators()).hasSize(20).doesNotContain(CHECKOUT);
        browser.one("#generators .sort", "Wraps").click();
        assertThat(generators()).startsWith(CHECKOUT);
        browser.one("#generators .sort", "Ids").click();
        browser.one("#generators .sort", "Ids").click();
        assertThat(browser.texts("#generators td:nth-child(3)")).startsWith("40", "80", "84", "88", "92", "96", "100");
        browser.one("#generators button", "Show more").click();
        assertThat(generators()).hasSize(80).startsWith(BILLING);
    }

    @Test
    void anExampleOpensToItsPartsAndStoryAndCopiesAlone() {
        String id = BusyLog.billingId(0).toString();
        browser.open(busy);

        browser.one(".examples .chip", id).findElement(By.className("copy")).click();
        assertThat(browser.clipboard()).isEqualTo(id);
        browser.one(".examples .open", id).click();

        assertThat(browser.texts("dialog .parts > div"))
                .containsExactly(
                        "6b49d1fd\nTime\n2027-01-15 07:59:57 UTC",
                        BILLING + "\nGenerator\nbilling",
                        "000100\nCounter\n256");
        assertThat(browser.text("dialog .story"))
                .contains(
                        "billing on 10.0.3.4",
                        "arrived in shop.orders at 2027-01-15 08:00:00.040 UTC",
                        "the higher id " + BusyLog.checkoutId(0) + " had come first",
                        "sync on 10.0.3.2 may have missed it");
    }

    @Test
    void searchFindsAGeneratorOrAnIdAsItWasPasted() {
        browser.open(busy);
        WebElement search = browser.one("#search");

        search.sendKeys("A0000000");
        assertThat(generators()).containsExactly(CHECKOUT);

        search.clear();
        search.sendKeys("ObjectId('" + BusyLog.billingId(90) + "')", Keys.ENTER);
        assertThat(generators()).containsExactly(BILLING);
        assertThat(browser.text("dialog")).contains("sync on 10.0.3.2 missed it", "export on 10.0.3.3 missed it");

        browser.press(Keys.ESCAPE);
        search.clear();
        search.sendKeys("0123456789abcdef01234567", Keys.ENTER);
        assertThat(browser.text("dialog")).contains("No generator", "does not show whether it was written");
    }

    @Test
    void theKeyboardAloneFiltersExplainsZoomsAndOpens() {
        browser.open(busy);

        browser.tabTo(".term");
        assertThat(browser.text(".bubble")).isEqualTo("Who made the id.");
        browser.tabTo("#choose-ns");
        browser.press("shop.o");
        assertThat(browser.texts(".namespace h3")).containsExactly("shop.orders");

        WebElement example = browser.tabTo(".examples .open");
        browser.press(Keys.ENTER);
        assertThat(browser.text("dialog h2")).contains(example.getText());
        browser.press(Keys.ESCAPE);
        assertThat(browser.focused()).isEqualTo(example);

        WebElement chart = browser.tabTo(".plot");
        browser.press(Keys.ARROW_RIGHT);
        assertThat(browser.text(".bubble"))
                .contains(BusyLog.checkoutId(0).toString(), "arrived 2027-01-15 08:00:00.010 UTC");
        browser.press(Keys.ENTER);
        assertThat(browser.text("dialog h2")).contains(BusyLog.checkoutId(0).toString());
        browser.press(Keys.ESCAPE);
        assertThat(browser.focused()).isEqualTo(chart);
        browser.press("+");
        assertThat(browser.text(".zoomed")).contains("Zoomed in: 2027-01-15 08:00:02");
        browser.press("0");
        assertThat(browser.texts(".zoomed")).isEmpty();

        browser.tabTo(".readers input");
        browser.press(Keys.ARROW_RIGHT);
        assertThat(browser.text(".readers label:has(:checked)")).startsWith("export");
        browser.tabTo("#generators .sort");
        browser.press(Keys.SPACE);
        assertThat(generators()).containsExactly(CHECKOUT, BILLING);

        browser.press("/", "billing", Keys.ENTER);
        assertThat(browser.text("dialog h2")).isEqualTo("Generator " + BILLING);
    }

    @Test
    void aDragZoomsVisiblyUntilItIsReset() {
        browser.open(busy);
        long whole = browser.pixels(ORDER, LOST);
        browser.run("arguments[0].scrollIntoView()", browser.one(ORDER));

        browser.actions()
                .clickAndHold(browser.one(ORDER + " .u-over"))
                .moveByOffset(40, 0)
                .moveByOffset(40, 0)
                .release()
                .perform();

        eventually(() -> assertThat(browser.pixels(ORDER, LOST)).isBetween(1L, whole / 3));
        assertThat(browser.texts("dialog")).isEmpty();
        String zoomed = browser.text(".zoomed");
        assertThat(zoomed).containsPattern("Zoomed in: 2027-01-15 08:00:05\\S+ to 08:00:07\\S+ UTC");
        browser.one(".readers label", "export").click();
        eventually(() -> assertThat(browser.text(".zoomed")).startsWith(zoomed.substring(0, 30)));

        browser.one(ORDER + " button", "Reset").click();
        assertThat(browser.texts(".zoomed")).isEmpty();
        eventually(() -> assertThat(browser.pixels(ORDER, LOST)).isGreaterThan(whole * 9 / 10));
    }

    @Test
    void theQuietestGeneratorIsOnTheClockChartIfItIsAtFaultInLightAndDark() {
        browser.open(busy);
        assertThat(browser.texts("#clocks .legend > span")).startsWith(BILLING + " billing −3 s");
        int light = browser.colour("#clocks .swatch", "color");
        assertThat(browser.pixels("#clocks", light)).isGreaterThan(200);

        browser.scheme("dark");

        assertThat(browser.colour("body", "backgroundColor")).isEqualTo(0x11151c);
        int dark = browser.colour("#clocks .swatch", "color");
        eventually(() -> assertThat(browser.pixels("#clocks", dark)).isGreaterThan(200));
        assertThat(browser.pixels("#clocks", light)).isZero();
    }

    @Test
    void aClockThatWasNeverSetIsDrawnThoughItsIdsHaveNoOrder() throws IOException {
        browser.open(page(BusyLog.write(directory.resolve("unset"), true), "--ns", "shop.sensors"));

        assertThat(browser.texts("#clocks .legend > span")).containsExactly("d0000000d0 sensor −57 years");
        assertThat(browser.pixels("#clocks", browser.colour("#clocks .swatch", "color")))
                .isGreaterThan(200);
        assertThat(browser.texts(".order")).isEmpty();
    }

    @Test
    void onAPhoneNothingOverflowsAndTheClockOffsetStaysInView() {
        for (Path page : List.of(busy, hostile)) {
            browser.open(page, 375, "dark");

            assertThat(browser.overflowing()).isEmpty();
            WebElement offset = browser.one("#generators td .fault");
            assertThat(offset.getText()).isEqualTo("−3 s");
            assertThat(offset.getRect().x + offset.getRect().width).isLessThan(375);
            browser.one(".examples .open").click();
            assertThat(browser.overflowing()).isEmpty();
        }
    }

    @Test
    void aHostileApplicationNameStaysTextEverywhere() {
        String shown = "=</script><img src=x onerror=\"document.title='hit'\">\\u001b[2J\\u000a\\u202e\\u007f";
        browser.open(hostile);

        browser.one("#choose-app").sendKeys("=");
        assertThat(generators()).containsExactly(BILLING);
        browser.one("#search").sendKeys("<img");
        for (String place : List.of(
                ".verdict",
                ".results",
                ".controls .notice",
                "#findings",
                ".namespace",
                "#clocks .legend",
                "#generators td")) {
            assertThat(browser.text(place)).as(place).contains(shown);
        }
        browser.one("#clocks .plot").sendKeys(Keys.ARROW_RIGHT);
        assertThat(browser.text(".bubble")).contains(shown);
        browser.press(Keys.ENTER);
        assertThat(browser.text("dialog")).contains(shown);

        assertThat(browser.run("return [document.title, document.images.length, document.scripts.length]"))
                .isEqualTo(List.of("oidproxy report", 0L, 3L));
    }

    @Test
    void aLivePageShowsItsPanelsAsTextAfterTheFindings() throws IOException {
        String name = SampleLog.HOSTILE;
        List<List<String>> rows = IntStream.range(0, 30)
                .mapToObj(i -> List.of("member-" + (char) ('z' - i % 26) + i, "healthy"))
                .toList();
        Event.Start start = new Event.Start(0, "a1b2c3d4", "1", "assign", "standard", 1);
        LivePage live = Review.live(start, directory, InstantSource.system());
        List<Panel> panels = List.of(
                new Panel("Members", List.of("Thirty members.", "All are well."), List.of("Member", "Health"), rows),
                new Panel("Holds", List.of("Nothing is held."), List.of("Namespace"), List.of()),
                new Panel(name, List.of(name), List.of(name, "Missing"), List.of(List.of(name))));
        Path page = directory.resolve("live.html");

        browser.open(Files.write(page, live.render(new Analysis(live.observer()), List.of(), panels)));

        assertThat(browser.texts("h2")).containsSequence("Findings", "Members", "Holds");
        assertThat(browser.texts(".panel > p")).startsWith("Thirty members.", "All are well.", "Nothing is held.");
        assertThat(browser.texts(".panel table")).hasSize(2);
        assertThat(browser.texts(".panel td")).startsWith("member-z0", "healthy");
        browser.one(".panel .sort", "Member").click();
        assertThat(browser.texts(".panel td")).startsWith("member-a25", "healthy");
        browser.one(".panel button", "Show more").click();
        assertThat(browser.texts(".panel td")).filteredOn("healthy"::equals).hasSize(30);
        assertThat(browser.texts(".panel :is(h2, p, th, td)"))
                .filteredOn(text -> text.contains("</script><img src=x") && text.contains("\\u202e"))
                .hasSize(4);
        assertThat(browser.run("return document.images.length")).isEqualTo(0L);
        browser.open(page, 390, "dark");
        assertThat(browser.overflowing()).doesNotContain("html.");
    }

    @Test
    void whatIsUnknownIsNeverZeroAndAFilterOfTheCommandIsShown() throws IOException {
        browser.open(page(busyLog, "--ns", "shop.metrics"));

        assertThat(browser.text(".verdict.unknown .notice")).contains("shop.metrics");
        assertThat(browser.texts(".stats > div > :first-child"))
                .containsExactly("240", "unknown", "unknown", "unknown", "unknown");
        assertThat(browser.texts("figure")).isEmpty();

        browser.open(page(busyLog, "--to", "2020-01-01T00:00:00Z"));
        assertThat(browser.text(".verdict:not(.fine)")).contains("Nothing was reviewed");
    }

    @Test
    void aListHasAnOrderButNoClocks() throws IOException {
        List<String> ids = IntStream.range(0, 30)
                .boxed()
                .flatMap(n -> Stream.of(BusyLog.checkoutId(3 * n), BusyLog.billingId(3 * n)))
                .map(Object::toString)
                .toList();
        browser.open(
                page("--ids", Files.write(directory.resolve("ids.txt"), ids).toString()));

        assertThat(browser.text(ORDER + " .across")).startsWith("Place in the order");
        assertThat(browser.texts("#clocks")).isEmpty();
        assertThat(browser.texts("#generators td:nth-child(2)")).containsExactly("unknown", "unknown");
        browser.one("#search").sendKeys(ids.get(3), Keys.ENTER);
        assertThat(browser.text("dialog"))
                .contains("It is id number 4 of the list")
                .doesNotContain("trace", "arrived");
    }

    private static List<String> generators() {
        return browser.texts("#generators td .open");
    }

    private static Path page(String... arguments) throws IOException {
        Invocation report = Invocation.of(Stream.concat(Stream.of("report", "--format", "html"), Stream.of(arguments))
                .toArray(String[]::new));
        assertThat(report.status()).as(report.err()).isEqualTo(Exit.OK);
        return Files.writeString(Files.createTempFile(directory, "report", ".html"), report.out());
    }
}
