package dev.oidproxy.lab.demo;

import com.mongodb.MongoException;
import dev.oidproxy.audit.Text;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.internal.Terminal;
import dev.oidproxy.lab.server.Mongod;
import dev.oidproxy.lab.server.ServerException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the tour or experiments, on a throwaway server or in a scratch database of the user's. */
public final class Demo {
    private final ProxyLauncher launcher;
    private final Options options;
    private final Screen screen;

    /**
     * @param upstream null for a throwaway server
     * @param logs each proxy leaves its audit log in a new directory here
     * @param duration how long each workload of the poller and fleet experiments writes
     */
    public record Options(@Nullable String upstream, Path logs, Duration duration) {}

    @FunctionalInterface
    private interface Show {
        void run(Stage stage) throws IOException;
    }

    public Demo(ProxyLauncher launcher, Options options, PrintWriter out) {
        this.launcher = launcher;
        this.options = options;
        this.screen = new Screen(out);
    }

    public void tour() throws IOException {
        onStage(Mongod::standalone, stage -> Tour.measure(stage).print(screen));
    }

    /** Loss, diagnosis and recovery, with no proxy. Like its parameter's type, this may change in any release. */
    public void incident(Terminal terminal) throws IOException {
        onStage(Mongod::replicaSet, stage -> new Incident(stage, terminal, screen).play());
    }

    public void run(List<Experiment> experiments) throws IOException {
        onStage(Mongod::standalone, stage -> {
            for (Experiment experiment : experiments) {
                screen.heading(Text.label(experiment) + ": " + experiment.summary());
                experiment.measure(stage).print(screen);
            }
            screen.text("The audit logs are kept in:");
            screen.verbatim(Screen.shellWord(options.logs()));
        });
    }

    private void onStage(Supplier<Mongod> server, Show show) throws IOException {
        String upstream = options.upstream();
        try (Mongod throwaway = upstream == null ? server.get() : null;
                Stage stage = new Stage(
                        throwaway == null ? Objects.requireNonNull(upstream) : throwaway.uri(), launcher, options)) {
            screen.text(
                    throwaway == null
                            ? "Using MongoDB %s and the scratch database %s, which is removed at the end."
                            : "Started a throwaway MongoDB %s, which is removed at the end.",
                    stage.version(),
                    stage.databaseName());
            show.run(stage);
        } catch (IOException | ServerException | MongoException | IllegalStateException e) {
            if (Stage.exiting()) {
                throw new IOException("interrupted", e);
            } else if (e instanceof MongoException) {
                throw new IOException("MongoDB stopped the demo: " + e.getMessage(), e);
            } else if (e instanceof ServerException) {
                throw new IOException(e.getMessage(), e);
            }
            throw e;
        }
    }
}
