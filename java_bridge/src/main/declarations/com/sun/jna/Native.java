package com.sun.jna;

public final class Native {
    public static native Pointer getDirectBufferPointer(java.nio.Buffer direct);

    public static native void register(Class<?> type, NativeLibrary library);
}
