package org.eagerops;

/** An object that Python holds for us, until {@link Ledger} releases it. */
record Handle(long id) {
    /** The function that gives the handle of any other by its name. */
    static final Handle FIND = new Handle(Long.MAX_VALUE);
}
