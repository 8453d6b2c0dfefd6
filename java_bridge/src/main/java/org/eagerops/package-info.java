/**
 * ONNX ops as ordinary calls, and ONNX models chained under Java's own control flow.
 *
 * <pre>{@code
 * try (Scope scope = Scope.open()) {
 *     Tensor x = Tensor.of(new float[] {1, 3, 2, 6, 5, 4}, 2, 3);
 *     float[] p = x.mul(2f).softmax(-1).toFloatArray();
 * }
 * }</pre>
 *
 * <p>Start from {@link org.eagerops.Tensor}, {@link org.eagerops.Ops} and {@link org.eagerops.Model}.
 * A call that fails throws {@link org.eagerops.EagerOpsException}. Any thread may call at any time.
 */
package org.eagerops;
