package org.eagerops;

import java.util.function.Consumer;
import java.util.stream.Stream;

/** The base of the generated classes of options. */
abstract class OpBuilder {
    Op op;

    /** The op, after the caller has set its options. */
    static <B extends OpBuilder> Op configured(Op op, B builder, Consumer<B> options) {
        builder.op = op;
        options.accept(builder);
        return builder.op;
    }

    /** The fixed inputs and then the variadic ones. */
    static Object[] joined(Object[] variadic, Object... fixed) {
        return Stream.concat(Stream.of(fixed), Stream.of(variadic)).toArray();
    }
}
