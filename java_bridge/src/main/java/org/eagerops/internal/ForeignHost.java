package org.eagerops.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.eagerops.EagerOpsException;

/** Python inside a JVM that {@code java} started. {@code _foreign.py} is the other half. */
final class ForeignHost implements Host {
    private static final int OLDEST_JDK = 22;
    private static final int RTLD_NOW = 2;
    // Extension modules expect to find Python's symbols in the process.
    private static final int RTLD_GLOBAL = System.getProperty("os.name").startsWith("Mac") ? 0x8 : 0x100;
    private static final int REPORT_SIZE = 4096;
    // It leaves the address of the function that serves calls, or else zero and the reason.
    private static final String BOOTSTRAP = """
            import ctypes
            report = (ctypes.c_char * %s).from_address(%s)
            try:
                import eagerops
                if eagerops.__version__ != "%s":
                    raise ImportError(f"this jar is not that of eagerops {eagerops.__version__}; "
                                      "run `eagerops classpath` again")
                from eagerops.java import _foreign
                ctypes.c_int64.from_buffer(report).value = _foreign.start()
            except BaseException as error:
                reason = f"{type(error).__name__}: {error}".encode(errors="replace")[:len(report) - 8]
                report[8:8 + len(reason)] = reason
            """;

    private final Foreign foreign = new Foreign();
    private final List<ByteBuffer> strings = new ArrayList<>();
    private long library;
    private MethodHandle serve;

    static Host start() {
        int jdk = Runtime.version().feature();
        if (jdk < OLDEST_JDK || System.getProperty("os.name").startsWith("Windows")) {
            throw new EagerOpsException("plain `java` can host eagerops only on JDK " + OLDEST_JDK
                    + " or later, on Linux or macOS, and this is JDK " + jdk + " on " + System.getProperty("os.name")
                    + "; run the program with `eagerops java` in place of `java`");
        }
        ForeignHost host = new ForeignHost();
        host.startPython(PythonInstallation.find());
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> Backdoor.get().call("guard_exit"), "eagerops-exit"));
        } catch (IllegalStateException alreadyShuttingDown) {
            // Then the guard that Python has just set up is the newest exit handler anyway.
        }
        return host;
    }

    @Override
    public Runnable connect(long mailbox) {
        MethodHandle function = serve;
        return () -> {
            try {
                function.invokeExact(mailbox);
            } catch (Error e) {
                throw e;
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        };
    }

    @Override
    public long addressOf(Buffer direct) {
        return foreign.addressOf(direct);
    }

    @Override
    public ByteBuffer view(long address, int size, Runnable unused) {
        return foreign.view(address, size, unused);
    }

    private void startPython(PythonInstallation python) {
        library = (Long) invoke(foreign.symbol("dlopen"), long.class, text(python.library()), RTLD_NOW | RTLD_GLOBAL);
        if (library == 0) {
            throw new EagerOpsException("cannot load " + python.library() + ", the shared library of "
                    + python.executable() + "; run the program with `eagerops java`, which does not need it");
        }
        // Another class loader's copy of this jar may have been here first.
        if ((Integer) python("Py_IsInitialized", int.class) == 0) {
            // Python finds its virtual environment from this name.
            python("Py_SetProgramName", void.class, python("Py_DecodeLocale", long.class, text(python.executable()), 0L));
            python("Py_InitializeEx", void.class, 0); // Signals stay the JVM's.
            python("PyEval_SaveThread", long.class);
        }
        ByteBuffer report = ByteBuffer.allocateDirect(REPORT_SIZE).order(ByteOrder.nativeOrder());
        long script = text(BOOTSTRAP.formatted(REPORT_SIZE, addressOf(report), PythonInstallation.resource("version.txt")));
        Object lock = python("PyGILState_Ensure", int.class);
        python("PyRun_SimpleString", int.class, script);
        python("PyGILState_Release", void.class, lock);
        long address = report.getLong();
        if (address == 0) {
            throw new EagerOpsException(python.executable() + " could not start eagerops: " + UTF_8.decode(report).toString().trim());
        }
        serve = foreign.function(address, void.class, long.class);
    }

    private Object python(String name, Class<?> result, Object... arguments) {
        long address = (Long) invoke(foreign.symbol("dlsym"), long.class, library, text(name));
        if (address == 0) {
            throw new EagerOpsException("this Python has no " + name + "; run the program with `eagerops java`");
        }
        return invoke(address, result, arguments);
    }

    private Object invoke(long address, Class<?> result, Object... arguments) {
        Class<?>[] parameters = new Class<?>[arguments.length];
        for (int i = 0; i < arguments.length; i++) {
            parameters[i] = arguments[i] instanceof Integer ? int.class : long.class;
        }
        MethodHandle function = foreign.function(address, result, parameters);
        try {
            return function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    /** A C string that lives as long as this host. */
    private long text(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        ByteBuffer terminated = ByteBuffer.allocateDirect(bytes.length + 1).put(bytes);
        strings.add(terminated);
        return addressOf(terminated);
    }
}
