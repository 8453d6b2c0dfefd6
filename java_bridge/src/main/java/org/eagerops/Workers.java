package org.eagerops;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Platform threads for calls into Python that their own thread must not make. They end when idle. */
final class Workers {
    private static final long IDLE_SECONDS = 5;
    private static final Executor POOL =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), Workers::newThread);
    // Hundreds of threads that ask for Python's lock at once spend their time waking each other. So only
    // a few tasks start at a time. One that outlasts its start is likely to be in ORT, or waiting.
    private static final Semaphore STARTS_LEFT = new Semaphore(2 * Runtime.getRuntime().availableProcessors(), true);
    private static final long MILLIS_OF_A_START = 20;
    // One thread, since a server that shuts down interrupts thousands of calls at once.
    private static final ScheduledThreadPoolExecutor SCHEDULED = new ScheduledThreadPoolExecutor(1, Workers::newThread);

    static {
        SCHEDULED.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        SCHEDULED.allowCoreThreadTimeOut(true);
    }

    private Workers() {}

    /** For a short task, which nobody waits for. */
    static void schedule(Runnable task, long millis) {
        SCHEDULED.schedule(task, millis, TimeUnit.MILLISECONDS);
    }

    /** Waits for the task even when interrupted, since it may be using the caller's memory. */
    static void run(Runnable task) {
        CompletableFuture<Void> done;
        STARTS_LEFT.acquireUninterruptibly();
        try {
            done = CompletableFuture.runAsync(task, POOL);
            done.handle((result, failure) -> result).completeOnTimeout(null, MILLIS_OF_A_START, TimeUnit.MILLISECONDS).join();
        } finally {
            STARTS_LEFT.release();
        }
        try {
            done.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) e.getCause();
        }
    }

    private static Thread newThread(Runnable task) {
        Thread thread = new Thread(null, task, "eagerops-worker", 0, false);
        thread.setDaemon(true);
        return thread;
    }
}
