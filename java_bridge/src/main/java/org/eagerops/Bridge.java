package org.eagerops;

import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.eagerops.internal.Backdoor;
import org.eagerops.internal.Host;

/** The one way into Python. The functions that it can call are those of {@code _functions.py}. */
final class Bridge {
    // A thread that keeps its Python state calls faster, but the state outlives it. So only busy
    // threads do, and only so many.
    private static final int CALLS_OF_A_BUSY_THREAD = 500;
    private static final AtomicInteger THREAD_STATES_LEFT = new AtomicInteger(1024);

    private static final Map<String, Handle> FUNCTIONS = new ConcurrentHashMap<>();
    // Mailboxes are borrowed for a call, so that their number does not grow with that of threads.
    private static final Deque<Mailbox> IDLE = new ArrayDeque<>();
    private static int borrowed;
    private static volatile Thread exiting;
    private static volatile Host host;

    private Bridge() {}

    static <T> T call(String function, Object... arguments) {
        Handle found = FUNCTIONS.get(function);
        if (found == null) {
            found = call(Handle.FIND, new Object[] {function});
            FUNCTIONS.put(function, found);
        }
        return call(found, arguments);
    }

    static <T> T call(Handle function, Object[] arguments) {
        ThreadState thread = ThreadState.current();
        if (++thread.calls == CALLS_OF_A_BUSY_THREAD && THREAD_STATES_LEFT.getAndUpdate(n -> Math.max(n - 1, 0)) > 0) {
            call("keep_thread_state");
        }
        Mailbox mailbox = borrow();
        try {
            return Wire.cast(mailbox.call(thread.scope == null ? null : thread.scope.device, function, arguments));
        } finally {
            giveBack(mailbox);
            Reference.reachabilityFence(arguments);
        }
    }

    static Host host() {
        if (host == null) {
            synchronized (Bridge.class) {
                if (host == null) {
                    host = Host.find();
                }
            }
        }
        return host;
    }

    private static Mailbox borrow() {
        while (true) {
            synchronized (IDLE) {
                while (exiting != null && exiting != Thread.currentThread()) {
                    waitForMailboxes();
                }
                if (!IDLE.isEmpty()) {
                    borrowed++;
                    return IDLE.pop();
                }
            }
            Mailbox made = new Mailbox(host());
            synchronized (IDLE) {
                IDLE.push(made);
            }
        }
    }

    private static void giveBack(Mailbox mailbox) {
        synchronized (IDLE) {
            borrowed--;
            IDLE.push(mailbox);
        }
    }

    private static void waitForMailboxes() {
        try {
            IDLE.wait(1);
        } catch (InterruptedException e) {
            // The process is ending, and nothing can hurry that.
        }
    }

    static final class Opening extends Backdoor {
        @Override
        protected Tensor adopt(long handle, int dtype, long size) {
            return new Tensor(new Handle(handle), DType.of(dtype), size);
        }

        @Override
        protected long handleOf(Tensor tensor) {
            return tensor.isClosed() ? 0 : tensor.handle();
        }

        @Override
        protected void call(String function) {
            Bridge.call(function);
        }

        @Override
        protected void closeGate() {
            exiting = Thread.currentThread();
        }

        @Override
        protected void awaitCalls() {
            synchronized (IDLE) {
                while (borrowed > 0) {
                    waitForMailboxes();
                }
            }
        }
    }
}
