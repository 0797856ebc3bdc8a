package dev.oidproxy.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The signals that steer {@code serve}. They wait in a queue, so one that comes during the start is not lost. */
final class Signals {
    private static final BlockingQueue<Object> RECEIVED = new LinkedBlockingQueue<>();

    private Signals() {}

    /** By reflection: Java has only {@code sun.misc.Signal} for this, and the compiler's warning cannot be turned off. */
    static void takeOver() {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle enqueue =
                    MethodHandles.lookup().bind(RECEIVED, "add", MethodType.methodType(boolean.class, Object.class));
            Object enqueuer = MethodHandleProxies.asInterfaceInstance(handler, enqueue);
            for (String name : List.of("TERM", "INT", "HUP")) {
                signal.getMethod("handle", signal, handler)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), enqueuer);
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this Java runtime cannot handle signals", e);
        }
    }

    /** Waits for the next one, and says whether it asks for a reload. The others ask for a stop. */
    static boolean awaitReload() throws InterruptedException {
        return RECEIVED.take().toString().equals("SIGHUP");
    }
}
