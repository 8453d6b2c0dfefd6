package org.eagerops;

/**
 * The elementwise methods of {@link Tensor}. Operands broadcast, and dtypes promote, as in NumPy 2: a
 * Java number takes the tensor's dtype unless it is a float and the tensor's is not.
 */
abstract class Elementwise extends Resource {
    Elementwise(Handle handle, long bytes) {
        super(handle, bytes);
    }

    /** {@code this + other}. */
    public Tensor add(Tensor other) {
        return Bridge.call("add", this, other);
    }

    /** {@code this + other}. */
    public Tensor add(long other) {
        return Bridge.call("add", this, other);
    }

    /** {@code this + other}. */
    public Tensor add(double other) {
        return Bridge.call("add", this, other);
    }

    /** {@code this - other}. */
    public Tensor sub(Tensor other) {
        return Bridge.call("subtract", this, other);
    }

    /** {@code this - other}. */
    public Tensor sub(long other) {
        return Bridge.call("subtract", this, other);
    }

    /** {@code this - other}. */
    public Tensor sub(double other) {
        return Bridge.call("subtract", this, other);
    }

    /** {@code this * other}. */
    public Tensor mul(Tensor other) {
        return Bridge.call("multiply", this, other);
    }

    /** {@code this * other}. */
    public Tensor mul(long other) {
        return Bridge.call("multiply", this, other);
    }

    /** {@code this * other}. */
    public Tensor mul(double other) {
        return Bridge.call("multiply", this, other);
    }

    /** {@code this / other}, in floating point. */
    public Tensor div(Tensor other) {
        return Bridge.call("divide", this, other);
    }

    /** {@code this / other}, in floating point. */
    public Tensor div(long other) {
        return Bridge.call("divide", this, other);
    }

    /** {@code this / other}, in floating point. */
    public Tensor div(double other) {
        return Bridge.call("divide", this, other);
    }

    /** {@code floor(this / other)}. */
    public Tensor floorDiv(Tensor other) {
        return Bridge.call("floor_divide", this, other);
    }

    /** {@code floor(this / other)}. */
    public Tensor floorDiv(long other) {
        return Bridge.call("floor_divide", this, other);
    }

    /** {@code floor(this / other)}. */
    public Tensor floorDiv(double other) {
        return Bridge.call("floor_divide", this, other);
    }

    /** {@code this - other * floor(this / other)}. */
    public Tensor mod(Tensor other) {
        return Bridge.call("remainder", this, other);
    }

    /** {@code this - other * floor(this / other)}. */
    public Tensor mod(long other) {
        return Bridge.call("remainder", this, other);
    }

    /** {@code this - other * floor(this / other)}. */
    public Tensor mod(double other) {
        return Bridge.call("remainder", this, other);
    }

    /** {@code this ** other}. */
    public Tensor pow(Tensor other) {
        return Bridge.call("pow", this, other);
    }

    /** {@code this ** other}. */
    public Tensor pow(long other) {
        return Bridge.call("pow", this, other);
    }

    /** {@code this ** other}. */
    public Tensor pow(double other) {
        return Bridge.call("pow", this, other);
    }

    /** {@code max(this, other)}. */
    public Tensor maximum(Tensor other) {
        return Bridge.call("maximum", this, other);
    }

    /** {@code max(this, other)}. */
    public Tensor maximum(long other) {
        return Bridge.call("maximum", this, other);
    }

    /** {@code max(this, other)}. */
    public Tensor maximum(double other) {
        return Bridge.call("maximum", this, other);
    }

    /** {@code min(this, other)}. */
    public Tensor minimum(Tensor other) {
        return Bridge.call("minimum", this, other);
    }

    /** {@code min(this, other)}. */
    public Tensor minimum(long other) {
        return Bridge.call("minimum", this, other);
    }

    /** {@code min(this, other)}. */
    public Tensor minimum(double other) {
        return Bridge.call("minimum", this, other);
    }

    /** {@code this == other}. */
    public Tensor eq(Tensor other) {
        return Bridge.call("equal", this, other);
    }

    /** {@code this == other}. */
    public Tensor eq(long other) {
        return Bridge.call("equal", this, other);
    }

    /** {@code this == other}. */
    public Tensor eq(double other) {
        return Bridge.call("equal", this, other);
    }

    /** {@code this != other}. */
    public Tensor ne(Tensor other) {
        return Bridge.call("not_equal", this, other);
    }

    /** {@code this != other}. */
    public Tensor ne(long other) {
        return Bridge.call("not_equal", this, other);
    }

    /** {@code this != other}. */
    public Tensor ne(double other) {
        return Bridge.call("not_equal", this, other);
    }

    /** {@code this < other}. */
    public Tensor lt(Tensor other) {
        return Bridge.call("less", this, other);
    }

    /** {@code this < other}. */
    public Tensor lt(long other) {
        return Bridge.call("less", this, other);
    }

    /** {@code this < other}. */
    public Tensor lt(double other) {
        return Bridge.call("less", this, other);
    }

    /** {@code this <= other}. */
    public Tensor le(Tensor other) {
        return Bridge.call("less_equal", this, other);
    }

    /** {@code this <= other}. */
    public Tensor le(long other) {
        return Bridge.call("less_equal", this, other);
    }

    /** {@code this <= other}. */
    public Tensor le(double other) {
        return Bridge.call("less_equal", this, other);
    }

    /** {@code this > other}. */
    public Tensor gt(Tensor other) {
        return Bridge.call("greater", this, other);
    }

    /** {@code this > other}. */
    public Tensor gt(long other) {
        return Bridge.call("greater", this, other);
    }

    /** {@code this > other}. */
    public Tensor gt(double other) {
        return Bridge.call("greater", this, other);
    }

    /** {@code this >= other}. */
    public Tensor ge(Tensor other) {
        return Bridge.call("greater_equal", this, other);
    }

    /** {@code this >= other}. */
    public Tensor ge(long other) {
        return Bridge.call("greater_equal", this, other);
    }

    /** {@code this >= other}. */
    public Tensor ge(double other) {
        return Bridge.call("greater_equal", this, other);
    }

    /** {@code this & other}, for bools or integers. */
    public Tensor and(Tensor other) {
        return Bridge.call("bitwise_and", this, other);
    }

    /** {@code this | other}, for bools or integers. */
    public Tensor or(Tensor other) {
        return Bridge.call("bitwise_or", this, other);
    }

    /** {@code this ^ other}, for bools or integers. */
    public Tensor xor(Tensor other) {
        return Bridge.call("bitwise_xor", this, other);
    }

    /** The opposite of each bool, or the complement of each integer. */
    public Tensor not() {
        return Bridge.call("bitwise_invert", this);
    }

    /** {@code -this}. */
    public Tensor neg() {
        return Bridge.call("negative", this);
    }

    /** The absolute value. */
    public Tensor abs() {
        return Bridge.call("abs", this);
    }

    /** -1, 0 or 1. */
    public Tensor sign() {
        return Bridge.call("sign", this);
    }

    /** The square root. */
    public Tensor sqrt() {
        return Bridge.call("sqrt", this);
    }

    /** The square. */
    public Tensor square() {
        return Bridge.call("square", this);
    }

    /** {@code 1 / this}. */
    public Tensor reciprocal() {
        return Bridge.call("reciprocal", this);
    }

    /** The exponential. */
    public Tensor exp() {
        return Bridge.call("exp", this);
    }

    /** The natural logarithm. */
    public Tensor log() {
        return Bridge.call("log", this);
    }

    /** The sine. */
    public Tensor sin() {
        return Bridge.call("sin", this);
    }

    /** The cosine. */
    public Tensor cos() {
        return Bridge.call("cos", this);
    }

    /** The hyperbolic tangent. */
    public Tensor tanh() {
        return Bridge.call("tanh", this);
    }

    /** {@code 1 / (1 + exp(-this))}. */
    public Tensor sigmoid() {
        return Bridge.call("sigmoid", this);
    }

    /** Rounded down. */
    public Tensor floor() {
        return Bridge.call("floor", this);
    }

    /** Rounded up. */
    public Tensor ceil() {
        return Bridge.call("ceil", this);
    }

    /** Rounded to the nearest whole number, and halves to the even one. */
    public Tensor round() {
        return Bridge.call("round", this);
    }

    /** Whether each element is NaN. */
    public Tensor isNaN() {
        return Bridge.call("isnan", this);
    }

    /** Whether each element is neither NaN nor infinite. */
    public Tensor isFinite() {
        return Bridge.call("isfinite", this);
    }

    /** Each element, brought into this range. */
    public Tensor clip(long min, long max) {
        return Bridge.call("clip", this, min, max);
    }

    /** Each element, brought into this range. */
    public Tensor clip(double min, double max) {
        return Bridge.call("clip", this, min, max);
    }

    /** The values in another dtype. */
    public Tensor cast(DType dtype) {
        return Bridge.call("astype", this, dtype);
    }
}
