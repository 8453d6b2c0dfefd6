package org.eagerops;

import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Ends a call into Python when its thread is interrupted. {@code _interrupts.py} is the other half.
 *
 * <p>It is a channel because that is how the JDK tells of an interrupt while a thread is in native code.
 */
final class Interruption extends AbstractInterruptibleChannel {
    interface Wait {
        void run() throws InterruptedException;
    }

    private static final long MILLIS_BETWEEN_TRIES = 5;
    // Random, since the copies of this class in other class loaders share one Python.
    private static final AtomicLong NUMBERS = new AtomicLong(ThreadLocalRandom.current().nextLong());

    private final long number;
    private volatile boolean hasReturned;

    private Interruption(long number) {
        this.number = number;
    }

    static long nextNumber() {
        return NUMBERS.incrementAndGet();
    }

    /** Calls a function whose loops and model runs an interrupt ends. */
    static <T> T call(Handle function, Object[] arguments) {
        long number = nextNumber();
        Object[] request = OpBuilder.joined(arguments, number, Thread.currentThread().isInterrupted(), function);
        return during(number, () -> Bridge.callInterruptibly(request));
    }

    /** Waits for work that Python knows by this number. */
    static <T> T during(long number, Supplier<T> call) {
        Interruption interruption = new Interruption(number);
        try {
            interruption.begin();
            return call.get();
        } finally {
            interruption.finish();
        }
    }

    /** For a loop that runs in Java. */
    static void check() {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted();
        }
    }

    /** Waits for a lock or a permit. An interrupted thread still gets one that is free. */
    static void await(BooleanSupplier takeIfFree, Wait wait) {
        try {
            wait.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            if (!takeIfFree.getAsBoolean()) {
                throw interrupted();
            }
        }
    }

    /** The interrupting thread calls this, and must not wait for Python. */
    @Override
    protected void implCloseChannel() {
        Workers.schedule(this::tellPython, 0);
    }

    private static InterruptedCallException interrupted() {
        return new InterruptedCallException("the thread was interrupted");
    }

    private void tellPython() {
        // The call may not have reached Python yet.
        if (!hasReturned && !Bridge.<Boolean>callDirectly("interrupt", number)) {
            Workers.schedule(this::tellPython, MILLIS_BETWEEN_TRIES);
        }
    }

    private void finish() {
        hasReturned = true;
        try {
            end(true);
        } catch (AsynchronousCloseException e) {
            // The call's own outcome stands: it has thrown, or else it was done in time.
        }
    }
}
