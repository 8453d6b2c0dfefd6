package org.eagerops;

/** An object that Python holds for us, until {@link Ledger} releases it. */
final class Handle {
    /** The function that gives the handle of any other by its name. */
    static final Handle FIND = new Handle(Long.MAX_VALUE);

    private final long id;
    /** For a function, the amount of work below which its calls have been quick. See {@link VirtualThreads}. */
    volatile double quickBelow;

    Handle(long id) {
        this.id = id;
    }

    long id() {
        return id;
    }
}
