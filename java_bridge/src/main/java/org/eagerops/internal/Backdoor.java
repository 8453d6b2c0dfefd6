package org.eagerops.internal;

import java.lang.invoke.MethodHandles;
import org.eagerops.Tensor;

/** What the hosts need from the package above, which keeps it out of its public face. */
public abstract class Backdoor {
    private static volatile Backdoor instance;

    protected Backdoor() {}

    public static void set(Backdoor backdoor) {
        instance = backdoor;
    }

    static Backdoor get() {
        try {
            MethodHandles.lookup().ensureInitialized(Tensor.class);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
        return instance;
    }

    protected abstract Tensor adopt(long handle, int dtype, long size);

    /** Zero for a closed tensor. */
    protected abstract long handleOf(Tensor tensor);

    protected abstract void call(String function);

    /** Holds back every other thread's next call, for good. */
    protected abstract void closeGate();

    protected abstract void awaitCalls();
}
