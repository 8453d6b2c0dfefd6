package org.eagerops;

/** The call makes sense, but eagerops cannot run it or cannot record it in a graph. */
public final class UnsupportedException extends EagerOpsException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     */
    public UnsupportedException(String message) {
        super(message);
    }
}
