package org.eagerops;

/**
 * The memory for a result could not be had, on the host or on a device. The Java heap is not the
 * cause, and a smaller call may succeed.
 */
public final class OutOfMemoryException extends EagerOpsException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     */
    public OutOfMemoryException(String message) {
        super(message);
    }
}
