package org.eagerops;

import java.lang.ref.Cleaner;
import java.util.Arrays;

/** The memory that Python holds for Java, which Java's collector cannot see. */
final class Ledger {
    static final Cleaner CLEANER = Cleaner.create();

    private static final long MIB = 1 << 20;
    // Releases travel with the next call. Beyond this much, they are worth a call of their own.
    private static final long MOST_WAITING = MIB;
    // What even an empty tensor costs on Python's side.
    private static final long OVERHEAD = 512;
    private static final long LEAST_BEFORE_COLLECTING = 256 * MIB;
    private static final long LEAKED_BEFORE_WARNING = 128 * MIB;
    // A few huge tensors are a program's working set; this much in so many is a pile.
    private static final long HELD_BEFORE_WARNING = 1024 * MIB, ENTRIES_BEFORE_WARNING = 1000;

    private static long[] waiting = new long[64];
    private static volatile int waitingCount;
    private static volatile long waitingBytes;
    private static long held, entries, loose, leaked;
    private static long collectAt = LEAST_BEFORE_COLLECTING;
    private static boolean warned;

    private Ledger() {}

    /** One handle. As a {@link Runnable} it is what the cleaner does when its owner is gone. */
    static final class Entry implements Runnable {
        private final long id;
        private final long bytes;
        private final boolean needsClosing;
        private volatile boolean released;
        private boolean loose;

        private Entry(long id, long bytes, boolean needsClosing) {
            this.id = id;
            this.bytes = bytes;
            this.needsClosing = needsClosing;
        }

        boolean isReleased() {
            return released;
        }

        void release() {
            settle(this, false);
        }

        @Override
        public void run() {
            if (!released) {
                settle(this, true);
                flushIfHeavy();
            }
        }
    }

    /** One that {@code needsClosing} is a leak if the collector gets to it first. */
    static synchronized Entry open(Handle handle, long bytes, boolean needsClosing) {
        // A broadcast view has any size at no cost, so keep the sums far from overflowing.
        Entry entry = new Entry(handle.id(), Math.min(bytes, 1L << 36) + OVERHEAD, needsClosing);
        held += entry.bytes;
        if (++entries > ENTRIES_BEFORE_WARNING && held > HELD_BEFORE_WARNING) {
            warnOnce(held, "are open");
        }
        return entry;
    }

    /** Notes that no scope will close this entry, so that it may be the collector's to find. */
    static Entry loosen(Entry entry) {
        boolean collect;
        synchronized (Ledger.class) {
            if (entry.loose || entry.released) {
                return entry;
            }
            // Without the new entry, so that a loop over one huge tensor does not collect each time.
            collect = loose > collectAt;
            entry.loose = true;
            loose += entry.bytes;
            if (collect) {
                collectAt = 2 * loose;
            }
        }
        if (collect) {
            System.gc(); // As direct buffers do: tensors are too small on the heap to prompt it.
        }
        return entry;
    }

    static void flushIfHeavy() {
        if (waitingBytes > MOST_WAITING) {
            Bridge.callDirectly("nothing");
            Loans.takeBack();
        }
    }

    static void writeReleases(Mailbox out) {
        if (waitingCount == 0) {
            return;
        }
        long[] ids;
        synchronized (Ledger.class) {
            ids = Arrays.copyOf(waiting, waitingCount);
            waitingCount = 0;
            waitingBytes = 0;
        }
        for (long id : ids) {
            out.word(id);
        }
    }

    private static synchronized void settle(Entry entry, boolean collected) {
        if (entry.released) {
            return;
        }
        entry.released = true;
        if (waitingCount == waiting.length) {
            waiting = Arrays.copyOf(waiting, 2 * waiting.length);
        }
        waiting[waitingCount++] = entry.id;
        waitingBytes += entry.bytes;
        held -= entry.bytes;
        entries--;
        if (entry.loose) {
            loose -= entry.bytes;
            // A program that closes what it makes gains nothing from collections, so it gets more room.
            long least = collected ? LEAST_BEFORE_COLLECTING : 4 * LEAST_BEFORE_COLLECTING;
            collectAt = Math.min(collectAt, Math.max(least, 2 * loose));
        }
        if (collected && entry.needsClosing && (leaked += entry.bytes) > LEAKED_BEFORE_WARNING) {
            warnOnce(leaked, "were never closed");
        }
    }

    private static void warnOnce(long bytes, String what) {
        if (!warned) {
            warned = true;
            System.err.println("eagerops: warning: " + bytes / MIB + " MiB of tensors " + what + ". Close them, or put"
                    + " the body of your loop in try (Scope scope = Scope.open()) { ... }");
        }
    }
}
