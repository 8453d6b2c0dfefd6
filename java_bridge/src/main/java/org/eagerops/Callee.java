package org.eagerops;

import java.lang.ref.Reference;

/** A Python function that is small enough to leave to the collector. */
final class Callee {
    private final Handle handle;

    Callee(Handle handle) {
        this.handle = handle;
        Ledger.CLEANER.register(this, Ledger.open(handle, 0, false));
    }

    <T> T call(Object[] arguments, boolean isInterruptible) {
        try {
            return Bridge.call(handle, arguments, isInterruptible);
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}
