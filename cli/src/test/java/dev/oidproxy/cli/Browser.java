package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The {@code chromium} on PATH, worked through its {@code chromedriver}. Given both, Selenium downloads neither. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--disable-component-update");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox", "--disable-dev-shm-usage");
        }
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .withTimeout(Duration.ofMinutes(2))
                        .build(),
                options);
        // Far from UTC, so that a time shown in the reader's own zone would be noticed.
        driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", "Asia/Kathmandu"));
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(assertion);
    }

    void open(Path page) {
        open(page, 1280, "light");
    }

    void open(Path page, int width, String scheme) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        scheme(scheme);
        driver.get(page.toUri().toString());
        settle();
    }

    void scheme(String scheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    /** Waits for two frames, by which time new charts have been drawn. */
    void settle() {
        driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
    }

    WebElement one(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** The first of them that has this text in it. */
    WebElement one(String selector, String text) {
        Object found = run(
                "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))",
                selector,
                text);
        if (found == null) {
            throw new AssertionError("no " + selector + " has \"" + text + "\", only " + texts(selector));
        }
        return (WebElement) found;
    }

    /** What each shows; those that are not shown are left out. */
    List<String> texts(String selector) {
        return strings(run(
                "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText)",
                selector));
    }

    String text(String selector) {
        return String.join("\n", texts(selector));
    }

    WebElement focused() {
        return driver.switchTo().activeElement();
    }

    void press(CharSequence... keys) {
        actions().sendKeys(keys).perform();
    }

    /** Presses Tab until such an element has the focus. */
    WebElement tabTo(String selector) {
        for (int presses = 0; presses < 200; presses++) {
            press(Keys.TAB);
            if (run("return document.activeElement.matches(arguments[0]) && document.activeElement", selector)
                    instanceof WebElement reached) {
                return reached;
            }
        }
        throw new AssertionError("Tab never reaches " + selector);
    }

    /** What the button with the focus has copied. */
    String clipboard() {
        eventually(() -> assertThat(focused().getText()).isEqualTo("Copied"));
        driver.setPermission("clipboard-read", "granted");
        return (String) run("return navigator.clipboard.readText()");
    }

    /** The page, its tables and its dialog, if they have to be scrolled sideways. */
    List<String> overflowing() {
        return strings(run("""
                return [...document.querySelectorAll('html, .rows, dialog')]
                  .filter(e => e.scrollWidth > e.clientWidth).map(e => e.localName + '.' + e.className)"""));
    }

    /** As 0xrrggbb. */
    int colour(String selector, String property) {
        return ((Long) run("""
                return getComputedStyle(arguments[0])[arguments[1]].match(/\\d+/g).reduce((rgb, part) => rgb << 8 | part)""", one(selector), property)).intValue();
    }

    Actions actions() {
        return new Actions(driver, Duration.ZERO);
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** How many pixels of a chart have about this colour, given as 0xrrggbb. */
    long pixels(String figure, int colour) {
        return (Long) run("""
                const [canvas, colour] = [document.querySelector(arguments[0] + ' canvas'), arguments[1]];
                const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
                let found = 0;
                for (let i = 0; i < data.length; i += 4) {
                  if (data[i + 3] > 100 && [16, 8, 0].every((bits, n) => Math.abs(data[i + n] - (colour >> bits & 255)) < 12)) found++;
                }
                return found;""", figure, colour);
    }

    /** What the page has written to the console since the last call: errors, and all that its policy refused. */
    List<String> console() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("willReadFrequently"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static List<String> strings(Object list) {
        return ((List<?>) list).stream().map(String::valueOf).toList();
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(program + " is not on PATH"))
                .toFile();
    }
}
