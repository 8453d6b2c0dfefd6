package org.eagerops;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;

/** Refuses a null by its parameter's name. Python would take it as None, which often means a default. */
final class Require {
    private Require() {}

    static <T> T nonNull(T value, String name) {
        if (value == null) {
            throw new InvalidArgumentException(name + " is null");
        }
        return value;
    }

    static <T> T[] noNulls(T[] values, String name) {
        noNulls(Arrays.asList(nonNull(values, name)), name);
        return values;
    }

    static <C extends Collection<?>> C noNulls(C values, String name) {
        int position = 0;
        for (Object value : nonNull(values, name)) {
            if (value == null) {
                throw new InvalidArgumentException(name + "[" + position + "] is null");
            }
            position++;
        }
        return values;
    }

    static <M extends Map<?, ?>> M noNulls(M values, String name) {
        nonNull(values, name).forEach((key, value) -> {
            if (key == null || value == null) {
                throw new InvalidArgumentException(name + (key == null ? " has a null key" : "[" + key + "] is null"));
            }
        });
        return values;
    }
}
