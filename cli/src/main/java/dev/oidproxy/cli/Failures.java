package dev.oidproxy.cli;

import dev.oidproxy.audit.Text;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.Spelling;
import dev.oidproxy.sources.internal.Passwords;
import dev.oidproxy.sources.internal.recover.Refusal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns what a command throws into one sentence and an exit status. Only a bug shows a stack trace. */
final class Failures {
    /** How picocli lists an enum's constants, which the help text spells in lower case. */
    private static final Pattern CHOICES = Pattern.compile("\\[([A-Z_, ]+)] \\(case-insensitive\\)");

    private Failures() {}

    static int ofUsage(ParameterException failure) {
        CommandLine command = failure.getCommandLine();
        String cause = failure instanceof UnmatchedArgumentException unmatched
                        && !unmatched.getUnmatched().isEmpty()
                ? unknown(command, unmatched.getUnmatched().get(0))
                : CHOICES.matcher(String.valueOf(failure.getMessage()))
                        .replaceAll(choices -> choices.group(1).toLowerCase(Locale.ROOT));
        String help = "See '" + command.getCommandSpec().qualifiedName() + " --help'.";
        return say(command, cause + (cause.endsWith("?") || cause.endsWith(".") ? " " : ". ") + help, Exit.USAGE);
    }

    static int ofRun(Throwable thrown, CommandLine command) {
        Throwable failure = thrown instanceof UncheckedIOException unchecked ? unchecked.getCause() : thrown;
        if (failure instanceof StandardOutput.Closed) {
            return Exit.OK;
        } else if (failure instanceof SettingsException || failure instanceof Refusal) {
            return say(command, String.valueOf(failure.getMessage()), Exit.USAGE);
        } else if (failure instanceof NoSuchFileException missing && missing.getReason() == null) {
            return say(command, missing.getFile() + ": no such file or directory", Exit.COULD_NOT_RUN);
        } else if (failure instanceof AccessDeniedException denied && denied.getReason() == null) {
            return say(command, denied.getFile() + ": permission denied", Exit.COULD_NOT_RUN);
        } else if (failure instanceof IOException) {
            return say(command, String.valueOf(failure.getMessage()), Exit.COULD_NOT_RUN);
        } else if (failure instanceof OutOfMemoryError) {
            return say(command, "out of memory; give it more with OIDPROXY_JAVA_OPTS=-Xmx1g", Exit.COULD_NOT_RUN);
        }
        say(command, "this is a bug; please report it with these lines", Exit.COULD_NOT_RUN);
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        trace.toString().lines().map(Passwords::hide).forEach(command.getErr()::println);
        return Exit.COULD_NOT_RUN;
    }

    /** Shows no option's value, which may be a password. */
    private static String unknown(CommandLine command, String argument) {
        String word = Passwords.hide(argument).split("=", 2)[0];
        if (word.startsWith("-")) {
            List<String> options =
                    List.copyOf(command.getCommandSpec().optionsMap().keySet());
            return "unknown option " + word + "; did you mean " + Spelling.nearest(word, options) + "?";
        }
        if (command.getParent() == null && !command.getSubcommands().isEmpty()) {
            List<String> commands = List.copyOf(command.getSubcommands().keySet());
            return "unknown command '" + word + "'; did you mean " + Spelling.nearest(word, commands) + "?";
        }
        return "unexpected argument '" + argument + "'";
    }

    private static int say(CommandLine command, String sentence, int status) {
        command.getErr().println("oidproxy: " + Text.printable(Passwords.hide(sentence)));
        return status;
    }
}
