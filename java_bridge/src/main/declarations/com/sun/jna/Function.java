package com.sun.jna;

public class Function extends Pointer {
    private Function() {
        super(0);
    }

    public static native Function getFunction(Pointer address);

    public native Object invoke(Class<?> result, Object[] arguments);
}
