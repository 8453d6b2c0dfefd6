package org.eagerops;

import java.util.List;
import java.util.stream.Stream;

/** The results of functions that give something other than one tensor. */
final class Results {
    private Results() {}

    /** From a list or a tuple. */
    static List<Tensor> tensors(Object several) {
        return several instanceof Object[] tuple ? Stream.of(tuple).map(Tensor.class::cast).toList() : Wire.cast(several);
    }

    /** From a bool, or from a tensor of one. */
    static boolean truth(Object value) {
        if (value instanceof Tensor tensor) {
            try (tensor) {
                return tensor.booleanValue();
            }
        }
        return (Boolean) value;
    }

    static Tensor.TopK topK(Object[] parts) {
        return new Tensor.TopK((Tensor) parts[0], (Tensor) parts[1]);
    }
}
