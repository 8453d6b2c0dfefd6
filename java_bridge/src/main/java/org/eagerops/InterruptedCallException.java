package org.eagerops;

/**
 * The calling thread was interrupted, which ended a generation or a loop. The thread's interrupt
 * status is still set.
 */
public final class InterruptedCallException extends EagerOpsException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     */
    public InterruptedCallException(String message) {
        super(message);
    }
}
