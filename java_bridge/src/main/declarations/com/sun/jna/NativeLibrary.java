package com.sun.jna;

public class NativeLibrary {
    public static native NativeLibrary getProcess();

    public static native NativeLibrary getProcess(java.util.Map<String, ?> options);

    public native Function getFunction(String name);
}
