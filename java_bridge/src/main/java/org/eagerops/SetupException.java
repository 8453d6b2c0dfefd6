package org.eagerops;

/** Something that eagerops needs is missing, or is of another release. The message says what to add. */
public final class SetupException extends EagerOpsException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     */
    public SetupException(String message) {
        super(message);
    }
}
