package com.sun.jna;

public interface Library {
    String OPTION_SYMBOL_PROVIDER = "symbol-provider";
}
