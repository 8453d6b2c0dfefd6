package org.eagerops;

/** As many requests are waiting for a batcher as it allows. The same call may succeed later. */
public final class QueueFullException extends EagerOpsException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     */
    public QueueFullException(String message) {
        super(message);
    }
}
