package dev.oidproxy.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The man page, in roff. picocli's own generator writes AsciiDoc, and converting that would bring JRuby into the build. */
@NullMarked
final class ManPage {
    private final StringBuilder roff = new StringBuilder();

    private ManPage() {}

    static String of(CommandLine line, String version) {
        ManPage page = new ManPage();
        page.opening(line.getCommandSpec(), version);
        page.macro("SH COMMANDS");
        line.getSubcommands().values().stream().distinct().forEach(page::command);
        page.closing();
        return page.roff.toString();
    }

    private void opening(CommandSpec root, String version) {
        macro("TH OIDPROXY 1 \"\" \"oidproxy " + version + "\"");
        // A flag that is hyphenated or stretched can be neither searched for nor copied.
        macro("nh");
        macro("ad l");
        macro("SH NAME");
        text(root.name() + " - " + String.join(" ", root.usageMessage().description()));
        macro("SH SYNOPSIS");
        text(root.name() + " COMMAND [OPTIONS] [ARGUMENTS]");
        macro("SH DESCRIPTION");
        text("oidproxy stands between applications and MongoDB. It gives an id to each inserted document that lacks"
                + " one, and logs who made every id, in what order they arrived and what became of them. Results go"
                + " to standard output, logs and progress to standard error.");
        macro("SH OPTIONS");
        text("Every command takes these.");
        root.options().forEach(this::argument);
    }

    private void command(CommandLine command) {
        CommandSpec spec = command.getCommandSpec();
        spec.usageMessage().width(1000);
        macro("SS " + spec.name());
        bold(new Help(spec, Help.defaultColorScheme(Help.Ansi.OFF)).synopsis(0));
        paragraphs(spec.usageMessage().description());
        List<ArgSpec> arguments = new ArrayList<>(spec.positionalParameters());
        spec.options().stream()
                .filter(option -> !option.usageHelp() && !option.versionHelp())
                .forEach(arguments::add);
        arguments.stream().filter(argument -> !argument.hidden()).forEach(this::argument);
        paragraphs(spec.usageMessage().footer());
    }

    private void argument(ArgSpec argument) {
        String term = argument.paramLabel();
        if (argument instanceof OptionSpec option) {
            String value = option.arity().min() > 0 ? " " + term : "[=" + term + "]";
            term = String.join(", ", option.names()) + (option.arity().max() == 0 ? "" : value);
        }
        item(term, String.join(" ", argument.description()));
    }

    private void closing() {
        macro("SH EXIT STATUS");
        item(Integer.toString(Exit.OK), "All went well.");
        item(Integer.toString(Exit.FOUND), "Findings under --fail-on, differences, or an id that was not found.");
        item(Integer.toString(Exit.USAGE), "Wrong usage or settings.");
        item(Integer.toString(Exit.COULD_NOT_RUN), "The command could not run.");
        macro("SH SIGNALS");
        item("SIGHUP", "serve reloads its certificates and the settings of the fence.");
        item("SIGTERM, SIGINT", "serve lets requests in flight finish, ends the log and exits with 0.");
        macro("SH ENVIRONMENT");
        item("OIDPROXY_*", "The settings of serve, such as OIDPROXY_AUDIT_DIR for --audit-dir.");
        item("OIDPROXY_JAVA_OPTS", "Options for the JVM, such as -Xmx1g.");
        item("JAVA_HOME", "The JVM, 17 or later. Without it, java on PATH.");
        macro("SH FILES");
        item("/etc/oidproxy/oidproxy.yaml", "The settings of oidproxy.service.");
        item("/var/lib/oidproxy", "Its audit log.");
        item("/usr/share/doc/oidproxy", "The full manual.");
    }

    /** picocli's texts are format strings. Their lines are kept apart, since some are examples. */
    private void paragraphs(String... texts) {
        String all = String.join("\n", texts).formatted().strip();
        String separator = "PP";
        for (String line : all.lines().toList()) {
            if (!line.isBlank()) {
                macro(separator);
                text(line);
            }
            separator = line.isBlank() ? "PP" : "br";
        }
    }

    private void item(String term, String meaning) {
        macro("TP");
        bold(term);
        text(meaning);
    }

    private void macro(String call) {
        roff.append('.').append(call).append('\n');
    }

    private void bold(String words) {
        roff.append("\\fB").append(escape(words)).append("\\fR\n");
    }

    /** The zero-width character keeps a leading full stop from starting a macro. */
    private void text(String words) {
        roff.append("\\&").append(escape(words)).append('\n');
    }

    /** Unescaped, these are typeset as characters that a shell does not understand. */
    private static String escape(String words) {
        return words.strip()
                .replaceAll("\\s+", " ")
                .replace("\\", "\\e")
                .replace("-", "\\-")
                .replace("'", "\\(aq")
                .replace("`", "\\(ga")
                .replace("~", "\\(ti")
                .replace("^", "\\(ha");
    }
}
