package org.eagerops;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Platform threads for calls into Python that their own thread must not make. They end when idle. */
final class Workers {
    private static final Executor POOL =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 5, TimeUnit.SECONDS, new SynchronousQueue<>(), Workers::newThread);

    private Workers() {}

    static void start(Runnable task) {
        POOL.execute(task);
    }

    /** Waits for the task even when interrupted, since it may be using the caller's memory. */
    static void run(Runnable task) {
        try {
            CompletableFuture.runAsync(task, POOL).join();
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
