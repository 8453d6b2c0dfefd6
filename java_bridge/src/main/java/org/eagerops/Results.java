package org.eagerops;

import java.util.List;
import java.util.stream.Stream;

/** The results of functions that give several tensors. */
final class Results {
    private Results() {}

    /** From a list or a tuple. */
    static List<Tensor> tensors(Object several) {
        return several instanceof Object[] tuple ? Stream.of(tuple).map(Tensor.class::cast).toList() : Wire.cast(several);
    }

    static Tensor.TopK topK(Object[] parts) {
        return new Tensor.TopK((Tensor) parts[0], (Tensor) parts[1]);
    }
}
