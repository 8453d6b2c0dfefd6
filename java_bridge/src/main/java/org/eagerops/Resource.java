package org.eagerops;

import java.lang.ref.Cleaner;

/**
 * Something that holds memory outside the Java heap. It is freed by {@link #close}, by the
 * {@link Scope} that it was made in or, much later, by the garbage collector. Using it after that
 * throws {@link EagerOpsException}.
 */
public abstract class Resource implements AutoCloseable {
    private final long id;
    private final Ledger.Entry entry;
    private final Cleaner.Cleanable cleanable;
    /** The scope that will close it, if any. */
    volatile Scope scope;

    Resource(Handle handle, long bytes) {
        id = handle.id();
        entry = Ledger.open(handle, bytes, this instanceof Tensor);
        cleanable = Ledger.CLEANER.register(this, entry);
        passTo(ThreadState.current().scope);
    }

    /** {@return whether it has been closed, by itself or by its scope} */
    public final boolean isClosed() {
        return entry.isReleased();
    }

    /** Frees it. Any thread may do so, more than once; calls that are using it finish safely. */
    @Override
    public final void close() {
        release();
        Ledger.flushIfHeavy();
    }

    /** Null is the caller. */
    final void passTo(Scope owner) {
        scope = owner;
        if (owner == null) {
            Ledger.loosen(entry);
        } else {
            owner.adopt(this);
        }
    }

    final void release() {
        entry.release();
        cleanable.clean();
    }

    final long handle() {
        if (isClosed()) {
            String advice = scope != null && scope.isClosed() ? " along with its Scope; keep it with scope.keep" : "";
            throw new InvalidArgumentException("this " + getClass().getSimpleName() + " was closed" + advice);
        }
        return id;
    }

    /** A short description, which for a tensor has its values. */
    @Override
    public final String toString() {
        return isClosed() ? getClass().getSimpleName() + "(closed)" : Bridge.call("repr", this);
    }
}
