package org.eagerops;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.Semaphore;

/**
 * Keeps long calls off the carriers of virtual threads, which native code would hold.
 *
 * <p>Handing a call to a worker costs several tiny ops. So a call stays on its thread if its function
 * has been quick on about as much work, and goes to a worker otherwise.
 */
final class VirtualThreads {
    private static final long QUICK_NANOS = 1_000_000;
    private static final double UNKNOWN = Double.POSITIVE_INFINITY;
    // Virtual threads come by the ten thousand, and each call under way takes a worker and a mailbox.
    private static final Semaphore WORKERS_LEFT = new Semaphore(512, true);
    private static final MethodHandle IS_VIRTUAL = isVirtualMethod();

    private VirtualThreads() {}

    static boolean isCurrent() {
        try {
            return (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static <T> T call(ThreadState thread, Handle function, Object[] arguments, boolean isInterruptible) {
        double work = work(arguments);
        if (work < function.quickBelow) {
            return Bridge.exchange(thread, function, arguments, mailbox -> serveTimed(mailbox, function, work));
        }
        if (isInterruptible) {
            Interruption.await(WORKERS_LEFT::tryAcquire, WORKERS_LEFT::acquire);
        } else {
            WORKERS_LEFT.acquireUninterruptibly();
        }
        try {
            return Bridge.exchange(thread, function, arguments, mailbox -> Workers.run(() -> serveTimed(mailbox, function, work)));
        } finally {
            WORKERS_LEFT.release();
        }
    }

    static void onWorker(Runnable task) {
        WORKERS_LEFT.acquireUninterruptibly();
        try {
            Workers.run(task);
        } finally {
            WORKERS_LEFT.release();
        }
    }

    private static void serveTimed(Mailbox mailbox, Handle function, double work) {
        long start = System.nanoTime();
        mailbox.serve();
        if (work != UNKNOWN) {
            boolean wasQuick = System.nanoTime() - start < QUICK_NANOS;
            function.quickBelow = wasQuick ? Math.max(function.quickBelow, 2 * work) : Math.min(function.quickBelow, work);
        }
    }

    /** About how many elements a call may touch. A number may be a length, and shapes may broadcast. */
    private static double work(Object value) {
        if (value instanceof Tensor tensor) {
            return Math.max(tensor.knownSize(), 1);
        } else if (value instanceof Resource || value instanceof Handle || value instanceof Path || value instanceof CharSequence) {
            return UNKNOWN;
        } else if (value instanceof Long || value instanceof Integer) {
            return Math.max(((Number) value).doubleValue(), 1);
        } else if (value instanceof byte[] bytes) {
            return bytes.length + 1;
        } else if (value instanceof long[] lengths) {
            return Arrays.stream(lengths).mapToDouble(length -> Math.max(length, 1)).reduce(1, (a, b) -> a * b);
        } else if (value instanceof Collection<?> items) {
            return items.stream().mapToDouble(VirtualThreads::work).sum() + 1;
        } else if (value instanceof Map<?, ?> map) {
            return work(map.values());
        }
        double product = 1;
        if (value instanceof Object[] items) {
            for (Object item : items) {
                product *= work(item);
            }
        }
        return product;
    }

    private static MethodHandle isVirtualMethod() {
        try {
            return MethodHandles.publicLookup().findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException beforeJdk19) {
            return MethodHandles.dropArguments(MethodHandles.constant(boolean.class, false), 0, Thread.class);
        }
    }
}
