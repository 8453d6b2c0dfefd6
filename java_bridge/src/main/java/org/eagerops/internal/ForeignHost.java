package org.eagerops.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.eagerops.SetupException;

/** Python inside a JVM that {@code java} started. {@code _foreign.py} is the other half. */
final class ForeignHost implements Host {
    private static final int RTLD_NOW = 2;
    // Extension modules expect to find Python's symbols in the process.
    private static final int RTLD_GLOBAL = System.getProperty("os.name").startsWith("Mac") ? 0x8 : 0x100;
    // A literal is one object in the whole JVM, so this also holds back the copies in other class loaders.
    private static final Object START_LOCK = "org.eagerops starts Python";
    private static final int REPORT_SIZE = 4096;
    // It leaves the address of the function that serves calls, or else zero and the reason.
    // The jar compares the builds too, since an older package would not.
    private static final String BOOTSTRAP = """
            import ctypes, sys
            report, jar = (ctypes.c_char * %s).from_address(%s), "%s"
            try:
                import eagerops
                from eagerops.java import _foreign, _jar
                package = _jar.build_id() if hasattr(_jar, "build_id") else eagerops.__version__
                if package != jar:
                    raise ImportError(f"the jar is of eagerops {jar}, but the Python package is {package}; install "
                                      "both from the same source, or use the jar that `eagerops classpath` prints")
                ctypes.c_int64.from_buffer(report).value = _foreign.start(jar)
            except BaseException as error:
                reason = f"{sys.executable} could not start eagerops: {type(error).__name__}: {error}"
                reason = reason.encode(errors="replace")[:len(report) - 8]
                report[8:8 + len(reason)] = reason
            """;

    private final NativeAccess access = NativeAccess.find();
    private final List<ByteBuffer> strings = new ArrayList<>();
    /** The handle by which {@code dlsym} searches the whole process. */
    private final long process = (Long) libc("dlopen", 0L, RTLD_NOW);
    private LongConsumer serve;

    static Host start() {
        if (System.getProperty("os.name").startsWith("Windows")) {
            throw new SetupException("plain `java` can host eagerops only on Linux and macOS; run the program with"
                    + " `eagerops java` in place of `java`");
        }
        ForeignHost host = new ForeignHost();
        host.startPython();
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> Backdoor.get().call("guard_exit"), "eagerops-exit"));
        } catch (IllegalStateException alreadyShuttingDown) {
            // Then the guard that Python has just set up is the newest exit handler anyway.
        }
        return host;
    }

    @Override
    public Runnable connect(long mailbox) {
        LongConsumer function = serve;
        return () -> function.accept(mailbox);
    }

    @Override
    public long addressOf(Buffer direct) {
        return access.addressOf(direct);
    }

    @Override
    public ByteBuffer view(long address, int size, Runnable unused) {
        return access.view(address, size, unused);
    }

    private void startPython() {
        synchronized (START_LOCK) {
            // Another class loader may have been here first, and a process cannot hold two Pythons.
            if (find("Py_IsInitialized") == 0 || (Integer) python("Py_IsInitialized", int.class) == 0) {
                initialize(PythonInstallation.find());
            }
            serve = access.bind(importPackage());
        }
    }

    private void initialize(PythonInstallation python) {
        if ((Long) libc("dlopen", text(python.library()), RTLD_NOW | RTLD_GLOBAL) == 0) {
            throw new SetupException("cannot load " + python.library() + ", the shared library of "
                    + python.executable() + "; run the program with `eagerops java`, which does not need it");
        }
        // Python finds its virtual environment from this name.
        python("Py_SetProgramName", void.class, python("Py_DecodeLocale", long.class, text(python.executable()), 0L));
        python("Py_InitializeEx", void.class, 0); // Signals stay the JVM's.
        python("PyEval_SaveThread", long.class);
    }

    /** The address of the function that serves a mailbox. */
    private long importPackage() {
        ByteBuffer report = ByteBuffer.allocateDirect(REPORT_SIZE).order(ByteOrder.nativeOrder());
        long script = text(BOOTSTRAP.formatted(REPORT_SIZE, addressOf(report), BuildInfo.id()));
        Object lock = python("PyGILState_Ensure", int.class);
        python("PyRun_SimpleString", int.class, script);
        python("PyGILState_Release", void.class, lock);
        long address = report.getLong();
        if (address == 0) {
            throw new SetupException(UTF_8.decode(report).toString().trim());
        }
        return address;
    }

    private Object python(String name, Class<?> result, Object... arguments) {
        long address = find(name);
        if (address == 0) {
            throw new SetupException("this Python has no " + name + "; run the program with `eagerops java`");
        }
        return access.invoke(address, result, arguments);
    }

    private long find(String symbol) {
        return (Long) libc("dlsym", process, text(symbol));
    }

    private Object libc(String function, Object... arguments) {
        return access.invoke(access.symbol(function), long.class, arguments);
    }

    /** A C string that lives as long as this host. */
    private long text(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        ByteBuffer terminated = ByteBuffer.allocateDirect(bytes.length + 1).put(bytes);
        strings.add(terminated);
        return addressOf(terminated);
    }
}
