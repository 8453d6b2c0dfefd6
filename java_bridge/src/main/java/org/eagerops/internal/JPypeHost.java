package org.eagerops.internal;

import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.eagerops.SetupException;
import org.eagerops.Tensor;

/** A JVM that Python started. {@code _jvm.py} is the other half, and calls the static methods. */
public final class JPypeHost implements Host {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final int LAST_SHUTDOWN_SLOT = 9;
    // A property is what the copies of this class in other class loaders can see.
    private static final String INSTALLED_PROPERTY = "eagerops.internal.jpype";
    private static volatile JPypeHost installed;

    private final LongFunction<Runnable> connect;
    private final ToLongFunction<Buffer> addressOf;
    private final BiFunction<Long, Integer, ByteBuffer> view;

    private JPypeHost(
            LongFunction<Runnable> connect,
            ToLongFunction<Buffer> addressOf,
            BiFunction<Long, Integer, ByteBuffer> view) {
        this.connect = connect;
        this.addressOf = addressOf;
        this.view = view;
    }

    public static void install(
            LongFunction<Runnable> connect,
            ToLongFunction<Buffer> addressOf,
            BiFunction<Long, Integer, ByteBuffer> view,
            boolean javaOwnsProcess)
            throws ReflectiveOperationException {
        installed = new JPypeHost(connect, addressOf, view);
        System.setProperty(INSTALLED_PROPERTY, "true");
        orderShutdown(javaOwnsProcess);
    }

    public static String buildId() {
        return BuildInfo.id();
    }

    public static Tensor toJava(long handle, int dtype, long size) {
        return Backdoor.get().adopt(handle, dtype, size);
    }

    public static long handleOf(Tensor tensor) {
        return Backdoor.get().handleOf(tensor);
    }

    /** Null in a JVM that {@code java} started. */
    static Host installed() {
        if (installed == null && System.getProperty(INSTALLED_PROPERTY) != null) {
            throw new SetupException("Python started this JVM, and serves only the eagerops on its class path, not this copy in"
                    + " a second class loader; leave the jar out of that loader, or start the JVM with plain `java`");
        }
        return installed;
    }

    @Override
    public Runnable connect(long mailbox) {
        return connect.apply(mailbox);
    }

    @Override
    public long addressOf(Buffer direct) {
        return addressOf.applyAsLong(direct);
    }

    @Override
    public ByteBuffer view(long address, int size, Runnable unused) {
        ByteBuffer buffer = view.apply(address, size);
        CLEANER.register(buffer, unused);
        return buffer;
    }

    /**
     * JPype's shutdown hook runs beside the program's own. It interrupts their threads and frees
     * what calls in flight are using. So take it out, and end the bridge after every other hook.
     */
    private static void orderShutdown(boolean javaOwnsProcess) throws ReflectiveOperationException {
        List<Thread> jpypeHooks = takeJPypeHooks();
        Backdoor bridge = Backdoor.get();
        Runnable last = () -> {
            bridge.closeGate();
            if (javaOwnsProcess) {
                bridge.call("leave_ort");
            } else {
                bridge.awaitCalls();
                jpypeHooks.forEach(Thread::run);
            }
        };
        Method add = Class.forName("java.lang.Shutdown")
                .getDeclaredMethod("add", int.class, boolean.class, Runnable.class);
        add.setAccessible(true);
        add.invoke(null, LAST_SHUTDOWN_SLOT, false, last);
    }

    private static List<Thread> takeJPypeHooks() throws ReflectiveOperationException {
        Field hooks = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
        hooks.setAccessible(true);
        List<Thread> taken = new ArrayList<>();
        for (Object hook : ((Map<?, ?>) hooks.get(null)).keySet().toArray()) {
            Thread thread = (Thread) hook;
            if (taskOf(thread).getClass().getName().startsWith("org.jpype.")) {
                Runtime.getRuntime().removeShutdownHook(thread);
                taken.add(thread);
            }
        }
        return taken;
    }

    private static Object taskOf(Thread thread) throws ReflectiveOperationException {
        Object task = Runtime.version().feature() < 19
                ? field(thread, Thread.class, "target")
                : field(field(thread, Thread.class, "holder"), Class.forName("java.lang.Thread$FieldHolder"), "task");
        return task == null ? thread : task;
    }

    private static Object field(Object owner, Class<?> type, String name) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
