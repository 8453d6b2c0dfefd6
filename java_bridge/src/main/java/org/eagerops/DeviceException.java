package org.eagerops;

/** A device is missing or does not work, or tensors on two devices met in one call. */
public final class DeviceException extends EagerOpsException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message what failed, and why
     */
    public DeviceException(String message) {
        super(message);
    }
}
