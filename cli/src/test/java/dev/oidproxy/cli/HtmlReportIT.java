package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.lab.server.Workspace;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opens the page in the {@code chromium} on PATH. */
@Tag("browser")
class HtmlReportIT {
    @ParameterizedTest
    @CsvSource({"1, f5f6f8, 2f6fde, e8730c", "0, 11151c, 6aa1ff, ffa04d"})
    void thePageDrawsItselfInLightAndDarkAndKeepsNamesAsText(int scheme, String background, String first, String second)
            throws Exception {
        try (Workspace workspace = Workspace.create()) {
            Path directory = workspace.directory();
            String html = Invocation.of("report", SampleLog.write(directory.resolve("log")), "--format", "html")
                    .out();
            Path page = Files.writeString(directory.resolve("report.html"), html);

            String output = open(workspace, page, scheme);

            assertThat(html).doesNotContain("http://", "https://");
            assertThat(output).contains("<title>oidproxy report</title>").doesNotContain("CONSOLE");
            assertThat(output.substring(output.indexOf("<main>"), output.indexOf("</main>")))
                    .contains(
                            "a clock is off",
                            "Id order",
                            "Loss against lag",
                            "Clock offsets",
                            "marks the wrap",
                            "position of reader sync")
                    .contains("&lt;/script&gt;&lt;img src=x", "\\u001b[2J\\u000a\\u202e")
                    .doesNotContain("<img");
            BufferedImage picture = ImageIO.read(directory.resolve("page.png").toFile());
            assertThat(picture.getRGB(2, 2) & 0xffffff).isEqualTo(Integer.parseInt(background, 16));
            // The legends alone have a few hundred pixels of each generator's colour.
            assertThat(pixelsNear(picture, first)).isGreaterThan(1000);
            assertThat(pixelsNear(picture, second)).isGreaterThan(1000);
        }
    }

    /** Returns the page's elements, and whatever it wrote to the console. */
    private static String open(Workspace workspace, Path page, int scheme) throws Exception {
        Path directory = workspace.directory();
        List<String> command = new ArrayList<>(List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--enable-logging=stderr",
                "--user-data-dir=" + directory.resolve("profile"),
                "--blink-settings=preferredColorScheme=" + scheme,
                "--window-size=1280,2400",
                "--dump-dom",
                "--screenshot=" + directory.resolve("page.png"),
                page.toUri().toString()));
        if (System.getProperty("user.name").equals("root")) {
            command.add(1, "--no-sandbox");
        }
        Path output = directory.resolve("chromium.txt");
        assertThat(workspace.start(command, output).waitFor(2, TimeUnit.MINUTES))
                .isTrue();
        return Files.readString(output);
    }

    private static long pixelsNear(BufferedImage picture, String hex) {
        Color wanted = new Color(Integer.parseInt(hex, 16));
        return Arrays.stream(picture.getRGB(0, 0, picture.getWidth(), picture.getHeight(), null, 0, picture.getWidth()))
                .mapToObj(Color::new)
                .filter(colour -> Math.abs(colour.getRed() - wanted.getRed())
                                + Math.abs(colour.getGreen() - wanted.getGreen())
                                + Math.abs(colour.getBlue() - wanted.getBlue())
                        < 110)
                .count();
    }
}
