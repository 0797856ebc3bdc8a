package dev.oidproxy.bench;

import dev.oidproxy.lab.server.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** {@code oidproxy serve} as a child process, started by the launcher as a user would. It ends with this JVM. */
public final class ProxyProcess implements AutoCloseable {
    public static final String LAUNCHER =
            Path.of(System.getProperty("oidproxy.home", ".."), "oidproxy").toString();

    private static final int HTTP_TIMEOUT_MILLIS = 20_000;

    private final int adminPort;
    private final Process process;
    private final Path log;
    private final CompletableFuture<Void> logged;
    private final Thread onExit;

    private ProxyProcess(
            int adminPort, List<String> flags, String javaOptions, Map<String, String> environment, Path log)
            throws IOException {
        List<String> command = new ArrayList<>(List.of(LAUNCHER, "serve"));
        command.addAll(List.of("--admin", ServerProcess.HOST + ":" + adminPort));
        command.addAll(flags);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        builder.environment().put("OIDPROXY_JAVA_OPTS", javaOptions);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        this.adminPort = adminPort;
        this.log = log;
        this.process = builder.start();
        this.onExit = new Thread(this::kill);
        Runtime.getRuntime().addShutdownHook(onExit);
        // Through a pipe, so that a limit on the proxy's files does not silence it.
        this.logged = CompletableFuture.runAsync(this::copyOutput, task -> new Thread(task, "proxy-output").start());
    }

    /** Returns once it is ready for clients. Both of its output streams go to {@code log}. */
    public static ProxyProcess start(List<String> flags, String javaOptions, Path log) throws IOException {
        return start(flags, javaOptions, Map.of(), log);
    }

    public static ProxyProcess start(List<String> flags, String javaOptions, Map<String, String> environment, Path log)
            throws IOException {
        return start(ServerProcess.freePort(), flags, javaOptions, environment, log);
    }

    /** For a proxy whose health a balancer checks, and which must therefore keep its admin port. */
    public static ProxyProcess start(
            int adminPort, List<String> flags, String javaOptions, Map<String, String> environment, Path log)
            throws IOException {
        ProxyProcess proxy = new ProxyProcess(adminPort, flags, javaOptions, environment, log);
        if (!Wait.until(Duration.ofMinutes(2), () -> !proxy.isAlive() || proxy.isReady()) || !proxy.isAlive()) {
            proxy.close();
            throw new IOException("the proxy did not start:\n" + Files.readString(log));
        }
        return proxy;
    }

    private void copyOutput() {
        try (OutputStream file = Files.newOutputStream(log)) {
            process.getInputStream().transferTo(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean isReady() {
        try {
            return !get("/readyz").isEmpty();
        } catch (IOException notYet) {
            return false;
        }
    }

    /** The sum over all series whose name and labels begin so. */
    public long metric(String prefix) {
        try {
            return get("/metrics")
                    .lines()
                    .filter(line -> line.startsWith(prefix))
                    .map(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .reduce(Long::sum)
                    .orElseThrow(() -> new IllegalArgumentException("no metric begins with " + prefix));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String get(String path) throws IOException {
        URI uri = URI.create("http://" + ServerProcess.HOST + ":" + adminPort + path);
        HttpURLConnection http = (HttpURLConnection) uri.toURL().openConnection();
        // A connection kept alive would count among the proxy's descriptors.
        http.setRequestProperty("Connection", "close");
        http.setReadTimeout(HTTP_TIMEOUT_MILLIS);
        try (InputStream body = http.getInputStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public Path log() {
        return log;
    }

    /** As {@code kill -9}. */
    public void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    /** Sends SIGSTOP. */
    public void pause() throws IOException {
        signal("STOP");
    }

    public void resume() throws IOException {
        signal("CONT");
    }

    private void signal(String name) throws IOException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start();
        if (kill.onExit().join().exitValue() != 0) {
            throw new IOException("cannot send SIG" + name + " to the proxy that writes " + log);
        }
    }

    /** Sends SIGTERM, and says whether the proxy ended in time. */
    public boolean stop(Duration patience) {
        process.toHandle().destroy();
        return Wait.until(patience, () -> !process.isAlive());
    }

    @Override
    public void close() {
        kill();
        logged.join();
        Runtime.getRuntime().removeShutdownHook(onExit);
    }
}
