package dev.oidproxy.cli;

import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point. */
@Command(
        name = "oidproxy",
        description = "A MongoDB proxy that assigns and audits ObjectIds.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        versionProvider = Main.Version.class)
public final class Main {
    /** In the order of the help text. */
    private static final List<Class<?>> COMMANDS = List.of(
            ServeCommand.class,
            DemoCommand.class,
            ReportCommand.class,
            TraceCommand.class,
            ExportCommand.class,
            VerifyCommand.class,
            FleetCommand.class,
            InspectCommand.class,
            RangeCommand.class,
            OddsCommand.class,
            CompareCommand.class,
            CommandLine.HelpCommand.class);

    private Main() {}

    public static void main(String[] args) {
        if (args.length > 0 && args[0].equals("serve")) {
            // Before anything else, since the JVM's own handling would end the process with status 143.
            Signals.takeOver();
        }
        PrintWriter out = new PrintWriter(new StandardOutput(), true, StandardCharsets.UTF_8);
        PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        System.exit(run(out, err, args));
    }

    static int run(PrintWriter out, PrintWriter err, String... args) {
        CommandLine line = commandLine(args);
        Converters.register(line);
        line.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((failure, arguments) -> Failures.ofUsage(failure))
                .setExecutionExceptionHandler((failure, command, parsed) -> Failures.ofRun(failure, command));
        if (args.length == 0) {
            line.usage(err);
            return Exit.USAGE;
        }
        try {
            int status = line.execute(args);
            out.flush();
            return status;
        } catch (UncheckedIOException | VirtualMachineError | LinkageError e) {
            return Failures.ofRun(e, line);
        } finally {
            err.flush();
        }
    }

    /** With no arguments it has every command, from which the build makes the man page and the completion. */
    static CommandLine commandLine(String... args) {
        CommandLine line = new CommandLine(new Main());
        commandsFor(args).forEach(command -> line.addSubcommand(new CommandLine(command)));
        return line;
    }

    /** Only the command that was asked for, if any: reading every command's options is most of the time to start. */
    private static List<Class<?>> commandsFor(String... args) {
        for (Class<?> command : COMMANDS) {
            Command about = command.getAnnotation(Command.class);
            if (args.length > 0 && about.name().equals(args[0]) && !about.helpCommand()) {
                return List.of(command);
            }
        }
        return COMMANDS;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"oidproxy " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
