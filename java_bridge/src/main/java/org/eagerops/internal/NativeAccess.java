package org.eagerops.internal;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import org.eagerops.SetupException;

/** Calling C and reaching its memory. Pointers are longs, since all our platforms are 64-bit. */
interface NativeAccess {
    /** The first JDK in which {@code java.lang.foreign} is final. */
    int FOREIGN_JDK = 22;

    /** The address of a function of the C library. */
    long symbol(String name);

    /** Calls a C function that is rarely needed. The result is void, int or long, and so are the arguments. */
    Object invoke(long address, Class<?> result, Object... arguments);

    /** The fastest way to call the C function {@code void f(int64_t)}. There can be only one such function. */
    LongConsumer bind(long address);

    /** As {@link Host#addressOf}. */
    long addressOf(Buffer direct);

    /** As {@link Host#view}. */
    ByteBuffer view(long address, int size, Runnable unused);

    /** The JDK's own where it has one, and otherwise JNA. */
    static NativeAccess find() {
        int jdk = Runtime.version().feature();
        if (jdk >= FOREIGN_JDK) {
            return new ForeignAccess();
        }
        try {
            Class.forName("com.sun.jna.SymbolProvider"); // The newest part of JNA that we use.
            return new JnaAccess();
        } catch (ClassNotFoundException e) {
            throw new SetupException("on JDK " + jdk + ", plain `java` needs JNA to start Python; add the dependency"
                    + " net.java.dev.jna:jna, 5.13 or later. Or else use JDK " + FOREIGN_JDK
                    + " or later, or run the program with `eagerops java` in place of `java`");
        } catch (LinkageError e) {
            throw new SetupException("JNA could not load its native library, which it unpacks into the folder that"
                    + " -Djna.tmpdir names: " + e);
        }
    }
}
