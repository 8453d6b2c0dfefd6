package org.eagerops;

/**
 * The caller gave something that cannot be used: a null, a closed tensor, a wrong shape, dtype, index
 * or option, or a file that is missing. The same call will fail again.
 */
public final class InvalidArgumentException extends EagerOpsException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     */
    public InvalidArgumentException(String message) {
        super(message);
    }
}
