package org.eagerops;

import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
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
        return call(find(function), arguments);
    }

    /** An interrupt can end a call whose first argument is a model, a pipeline or their like. */
    static <T> T call(Handle function, Object[] arguments) {
        boolean mayLoop = arguments.length > 0 && arguments[0] instanceof Resource && !(arguments[0] instanceof Tensor);
        return call(function, arguments, mayLoop);
    }

    static <T> T call(Handle function, Object[] arguments, boolean isInterruptible) {
        ThreadState thread = ThreadState.current();
        if (thread.conversation != null) {
            return exchange(thread, function, arguments, thread.conversation::serve);
        }
        return isInterruptible ? Interruption.call(function, arguments) : send(thread, function, arguments, false);
    }

    /** For the bridge's own bookkeeping, which may come at any point of a conversation. */
    static <T> T callDirectly(String function, Object... arguments) {
        return send(ThreadState.current(), find(function), arguments, false);
    }

    /** For {@link Interruption}. An interrupt also ends a virtual thread's wait for a worker. */
    static <T> T callInterruptibly(Object[] request) {
        return send(ThreadState.current(), find("interruptibly"), request, true);
    }

    static <T> T exchange(ThreadState thread, Handle function, Object[] arguments, Consumer<Mailbox> server) {
        Mailbox mailbox = borrow(thread);
        try {
            return Wire.cast(mailbox.call(thread.scope == null ? null : thread.scope.device, function, arguments, server));
        } finally {
            giveBack(mailbox);
            Reference.reachabilityFence(arguments);
        }
    }

    static Host host() {
        if (host == null) {
            if (VirtualThreads.isCurrent()) {
                VirtualThreads.onWorker(Bridge::startHost);
            } else {
                startHost();
            }
        }
        return host;
    }

    private static synchronized void startHost() {
        if (host == null) {
            host = Host.find();
        }
    }

    private static Handle find(String function) {
        Handle found = FUNCTIONS.get(function);
        if (found == null) {
            found = send(ThreadState.current(), Handle.FIND, new Object[] {function}, false);
            FUNCTIONS.put(function, found);
        }
        return found;
    }

    private static <T> T send(ThreadState thread, Handle function, Object[] arguments, boolean isInterruptible) {
        if (++thread.calls == CALLS_OF_A_BUSY_THREAD && THREAD_STATES_LEFT.getAndUpdate(n -> Math.max(n - 1, 0)) > 0) {
            exchange(thread, find("keep_thread_state"), new Object[0], Mailbox::serve);
        }
        return thread.isVirtual
                ? VirtualThreads.call(thread, function, arguments, isInterruptible)
                : exchange(thread, function, arguments, Mailbox::serve);
    }

    private static Mailbox borrow(ThreadState thread) {
        while (true) {
            synchronized (IDLE) {
                // A conversation has a mailbox already, which exit waits for.
                while (exiting != null && exiting != Thread.currentThread() && thread.conversation == null) {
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
            return new Tensor(new Handle(handle), dtype, size);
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
