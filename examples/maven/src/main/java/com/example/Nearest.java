package com.example;

import java.util.Arrays;
import org.eagerops.Scope;
import org.eagerops.Tensor;

/** Finds the vectors that point most nearly the way of a query. */
public final class Nearest implements AutoCloseable {
    private final Tensor unitVectors;

    /** The vectors lie one after another, each of this many values. */
    public Nearest(float[] vectors, int width) {
        try (Scope scope = Scope.open()) {
            Tensor rows = Tensor.of(vectors, vectors.length / width, width);
            unitVectors = scope.keep(rows.div(rows.mul(rows).sum(1).sqrt().reshape(-1, 1)));
        }
    }

    /** The positions of the best vectors, the best first. Any thread may call this. */
    public long[] find(float[] query, int count) {
        try (Scope scope = Scope.open()) {
            return unitVectors.matmul(Tensor.of(query)).topK(count).indices().toLongArray();
        }
    }

    @Override
    public void close() {
        unitVectors.close();
    }

    public static void main(String[] args) {
        try (Nearest compass = new Nearest(new float[] {0, 1, 1, 0, 0, -1, -1, 0}, 2)) {
            System.out.println(Arrays.toString(compass.find(new float[] {3, -1}, 2)));
        }
    }
}
