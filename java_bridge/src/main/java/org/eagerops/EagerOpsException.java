package org.eagerops;

/** A call failed. The message names the call, the dtypes and shapes, and the cause. */
public final class EagerOpsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** An exception with this message. */
    public EagerOpsException(String message) {
        super(message);
    }

    /** An exception with this message and cause. */
    public EagerOpsException(String message, Throwable cause) {
        super(message, cause);
    }
}
