package org.eagerops;

/**
 * A call failed. The message names the call, the dtypes and shapes, and the cause. The subclasses tell
 * the causes apart that a caller may want to handle differently.
 */
public class EagerOpsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     */
    public EagerOpsException(String message) {
        super(message);
    }

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     * @param cause the exception behind it
     */
    public EagerOpsException(String message, Throwable cause) {
        super(message, cause);
    }
}
