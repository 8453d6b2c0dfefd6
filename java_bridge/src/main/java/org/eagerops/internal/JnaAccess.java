package org.eagerops.internal;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.SymbolProvider;
import java.lang.ref.Cleaner;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.LongConsumer;

/** C through JNA, for JDK 17 to 21. No other class may name JNA, which is an optional dependency. */
final class JnaAccess implements NativeAccess {
    private static final Cleaner CLEANER = Cleaner.create();

    private final NativeLibrary process = NativeLibrary.getProcess();

    private static native void bound(long argument);

    @Override
    public long symbol(String name) {
        return Pointer.nativeValue(process.getFunction(name));
    }

    @Override
    public Object invoke(long address, Class<?> result, Object... arguments) {
        return Function.getFunction(new Pointer(address)).invoke(result, arguments);
    }

    @Override
    public LongConsumer bind(long address) {
        // Direct mapping neither boxes nor reflects. It finds functions by name, and this one has none.
        SymbolProvider anyName = (library, name, parent) -> address;
        Native.register(JnaAccess.class, NativeLibrary.getProcess(Map.of(Library.OPTION_SYMBOL_PROVIDER, anyName)));
        return JnaAccess::bound;
    }

    @Override
    public long addressOf(Buffer direct) {
        return Pointer.nativeValue(Native.getDirectBufferPointer(direct));
    }

    @Override
    public ByteBuffer view(long address, int size, Runnable unused) {
        ByteBuffer buffer = new Pointer(address).getByteBuffer(0, size);
        CLEANER.register(buffer, unused);
        return buffer;
    }
}
