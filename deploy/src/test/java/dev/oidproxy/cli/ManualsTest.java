package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

class ManualsTest {
    @Command(name = "novel", description = ".starts with a stop", footer = "%nTry:%n  novel --path 'a\\b'")
    static class Novel {
        @Option(names = "--path", paramLabel = "DIR", description = "100%% here.%n'Default': ${DEFAULT-VALUE}")
        String path = "~/x";

        @Option(names = "--secret", hidden = true)
        boolean secret;
    }

    @TempDir
    Path work;

    @Test
    void theManPageHasEveryFlagUnderItsCommand() {
        String page = ManPage.of(Main.commandLine(), "1").replace("\\-", "-");
        Main.commandLine().getSubcommands().forEach((name, command) -> {
            String section = page.split("\\.SS " + name + "\n")[1].split("\n\\.S[SH] ")[0];
            flags(command).stream()
                    .filter(flag -> !flag.equals("--help") && !flag.equals("--version"))
                    .forEach(flag -> assertThat(section).containsPattern("\\.TP\n\\\\fB([-\\w]+, )*" + flag + "\\b"));
        });
        assertThat(page).contains("--audit-dir DIR", "Default: oidproxy-audit").doesNotContain("${", "%n");
    }

    @Test
    void aNewCommandAppearsInTheManPageAndItsTextStaysText() {
        assertThat(ManPage.of(Main.commandLine().addSubcommand(new Novel()), "1"))
                .contains(
                        "\n\\&.starts with a stop\n",
                        "\n\\&100% here. \\(aqDefault\\(aq: \\(ti/x\n",
                        "\n\\&Try:\n.br\n\\&novel \\-\\-path \\(aqa\\eb\\(aq\n")
                .doesNotContain("secret");
    }

    @Test
    void bashCompletesEveryCommandAndFlag() throws Exception {
        CommandLine line = Main.commandLine().addSubcommand(new Novel());
        Files.writeString(work.resolve("script"), Completion.of(line));

        assertThat(complete("")).containsAll(line.getSubcommands().keySet());
        for (CommandLine command : line.getSubcommands().values()) {
            assertThat(complete(command.getCommandName(), "--")).containsAll(flags(command));
        }
        assertThat(complete("novel", "--s")).isEmpty();
        assertThat(complete("serve", "--mode", "")).containsExactly("assign", "observe");
        assertThat(complete("report", "--format", "h")).containsExactly("html");
        assertThat(complete("export", "--outcome", "s")).containsExactly("stored");
    }

    private static List<String> flags(CommandLine command) {
        return command.getCommandSpec().options().stream()
                .filter(option -> !option.hidden())
                .map(OptionSpec::longestName)
                .toList();
    }

    /** What a tab offers after these words, the last of which is still being typed. */
    private List<String> complete(String... words) throws Exception {
        String tab = """
                . ./script
                COMP_WORDS=(oidproxy "$@") COMP_CWORD=$# COMP_LINE="oidproxy $*"
                _complete_oidproxy
                printf '%s\\n' "${COMPREPLY[@]}"
                """;
        ProcessBuilder bash = new ProcessBuilder("bash", "-c", tab, "bash").directory(work.toFile());
        bash.command().addAll(List.of(words));
        Process process = bash.start();
        List<String> offers = process.inputReader()
                .lines()
                .map(String::strip)
                .filter(offer -> !offer.isEmpty())
                .toList();
        assertThat(process.waitFor()).isZero();
        return offers;
    }
}
