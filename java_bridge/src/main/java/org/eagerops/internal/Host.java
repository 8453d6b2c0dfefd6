package org.eagerops.internal;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/** All that differs between Python hosting Java and Java hosting Python. */
public interface Host {
    /** The call that has Python serve the request in the mailbox at this address. */
    Runnable connect(long mailbox);

    /** The address of element zero of a direct buffer that is not empty. */
    long addressOf(Buffer direct);

    /** A buffer over memory that is Python's. {@code unused} runs once nothing can reach it. */
    ByteBuffer view(long address, int size, Runnable unused);

    /** The JVM that Python started if this is one, and otherwise a Python started here. */
    static Host find() {
        Host installed = JPypeHost.installed();
        return installed != null ? installed : ForeignHost.start();
    }
}
