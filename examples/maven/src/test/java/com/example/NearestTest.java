package com.example;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.api.Test;

class NearestTest {
    @Test
    void theAngleCountsAndTheLengthDoesNot() {
        try (Nearest nearest = new Nearest(new float[] {100, 0, 1, 1, 0, -1}, 2)) {
            assertArrayEquals(new long[] {1, 0, 2}, nearest.find(new float[] {2, 3}, 3));
        }
    }
}
