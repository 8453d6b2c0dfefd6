package com.sun.jna;

public class Pointer {
    public Pointer(long address) {}

    public static native long nativeValue(Pointer pointer);

    public native java.nio.ByteBuffer getByteBuffer(long offset, long length);
}
