package com.sun.jna;

public interface SymbolProvider {
    long getSymbolAddress(long library, String name, SymbolProvider parent);
}
