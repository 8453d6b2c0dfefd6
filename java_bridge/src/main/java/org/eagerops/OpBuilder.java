package org.eagerops;

import java.util.Arrays;
import java.util.function.Consumer;

/** The base of the generated classes of options. */
abstract class OpBuilder {
    Op op;

    /** The op, after the caller has set its options. */
    static <B extends OpBuilder> Op configured(Op op, B builder, Consumer<B> options) {
        builder.op = op;
        Require.nonNull(options, "options").accept(builder);
        return builder.op;
    }

    /** The fixed inputs and then the variadic ones. */
    static Object[] joined(Object[] variadic, Object... fixed) {
        Object[] all = Arrays.copyOf(fixed, fixed.length + variadic.length, Object[].class);
        System.arraycopy(variadic, 0, all, fixed.length, variadic.length);
        return all;
    }
}
