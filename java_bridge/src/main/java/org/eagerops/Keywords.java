package org.eagerops;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The base of the generated classes that hold a function's optional arguments. */
abstract class Keywords {
    // Sorted, so that the order of the setters does not make another function to remember.
    private final Map<String, Object> values = new TreeMap<>();

    static <K extends Keywords> Keywords set(K keywords, Consumer<K> options) {
        Require.nonNull(options, "options").accept(keywords);
        return keywords;
    }

    final void put(String name, Object value) {
        values.put(name, value);
    }

    final <T> T call(String function, Object... required) {
        StringBuilder signature = new StringBuilder(function);
        List<Object> arguments = new ArrayList<>(Arrays.asList(required));
        values.forEach((name, value) -> {
            signature.append(':').append(name);
            arguments.add(value);
        });
        return Bridge.call(signature.toString(), arguments.toArray());
    }
}
