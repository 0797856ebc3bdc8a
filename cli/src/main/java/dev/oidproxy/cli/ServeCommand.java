package dev.oidproxy.cli;

import dev.oidproxy.config.Setting;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.proxy.ProxyServer;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "serve",
        description = "Run the proxy, and print the connection string that applications should use.",
        footer =
                "%nEach flag is also a variable (OIDPROXY_AUDIT_DIR) and a key in the settings file (audit-dir).%nSIGHUP reloads the certificates and the fence's settings.")
@SuppressWarnings("NullAway.Init")
final class ServeCommand implements Callable<Integer> {
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Supplier<Settings> settings = () -> SettingsLoader.load(flags(), System.getenv());
        try (ProxyServer server = ProxyServer.start(settings.get(), InstantSource.system())) {
            spec.commandLine().getOut().println(server.connectionString());
            while (Signals.awaitReload()) {
                server.reload(settings);
            }
            LoggerFactory.getLogger(ServeCommand.class).info("stopping");
        }
        return Exit.OK;
    }

    private Map<String, String> flags() {
        Map<String, String> flags = new HashMap<>();
        for (Setting setting : Setting.values()) {
            OptionSpec option = spec.commandLine().getParseResult().matchedOption("--" + setting.key());
            if (option != null) {
                flags.put(setting.key(), String.join(",", option.stringValues()));
            }
        }
        return flags;
    }

    /** One flag for each setting. Values stay text, so that every source of settings is checked by the same code. */
    @Spec
    void addFlags(CommandSpec command) {
        spec = command;
        for (Setting setting : Setting.values()) {
            boolean isSwitch = setting.shape() == Setting.Shape.SWITCH;
            String byDefault = isSwitch || setting.defaultValue() == null ? "" : " Default: " + setting.defaultValue();
            command.addOption(OptionSpec.builder("--" + setting.key())
                    .type(setting.shape() == Setting.Shape.LIST ? String[].class : String.class)
                    .arity(isSwitch ? "0..1" : "1")
                    .fallbackValue("true")
                    .paramLabel(setting.placeholder())
                    .description(setting.help() + byDefault)
                    .build());
        }
    }
}
