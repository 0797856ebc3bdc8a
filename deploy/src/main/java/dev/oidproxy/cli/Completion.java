package dev.oidproxy.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.NullMarked;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The completion script for bash and zsh. It is picocli's, with values spelled as the help text spells them. */
@NullMarked
final class Completion {
    private Completion() {}

    /** Changes the options of the command line that it is given. */
    static String of(CommandLine line) {
        for (CommandLine command : line.getSubcommands().values()) {
            CommandSpec spec = command.getCommandSpec();
            for (OptionSpec option : List.copyOf(spec.options())) {
                List<String> values = values(option);
                // picocli lets no member of a group be replaced.
                if (!values.isEmpty() && option.group() == null) {
                    spec.remove(option);
                    spec.addOption(
                            option.toBuilder().completionCandidates(values).build());
                }
            }
        }
        return AutoComplete.bash(line.getCommandName(), line);
    }

    private static List<String> values(OptionSpec option) {
        // A switch is mostly followed by another flag, and a label in capitals names a kind of value.
        if (option.arity().min() > 0 && option.paramLabel().matches("[a-z-]+(\\|[a-z-]+)+")) {
            return List.of(option.paramLabel().split("\\|"));
        }
        List<String> values = new ArrayList<>();
        if (option.completionCandidates() != null) {
            option.completionCandidates().forEach(value -> values.add(value.toLowerCase(Locale.ROOT)));
        }
        return values;
    }
}
