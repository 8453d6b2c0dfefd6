package org.eagerops;

import java.util.Locale;

/** The type of a tensor's elements. */
public enum DType {
    /** True or false. */
    BOOL(9, 1),
    /** A signed integer of 8 bits. */
    INT8(3, 1),
    /** A signed integer of 16 bits. */
    INT16(5, 2),
    /** A signed integer of 32 bits. */
    INT32(6, 4),
    /** A signed integer of 64 bits. */
    INT64(7, 8),
    /** An unsigned integer of 8 bits. */
    UINT8(2, 1),
    /** An unsigned integer of 16 bits. */
    UINT16(4, 2),
    /** An unsigned integer of 32 bits. */
    UINT32(12, 4),
    /** An unsigned integer of 64 bits. */
    UINT64(13, 8),
    /** IEEE half precision. */
    FLOAT16(10, 2),
    /** The upper half of a float32. */
    BFLOAT16(16, 2),
    /** Java's {@code float}. */
    FLOAT32(1, 4),
    /** Java's {@code double}. */
    FLOAT64(11, 8),
    /** Text. */
    STRING(8, 8),
    /** A signed integer of 2 bits. */
    INT2(26, 1),
    /** A signed integer of 4 bits. */
    INT4(22, 1),
    /** An unsigned integer of 2 bits. */
    UINT2(25, 1),
    /** An unsigned integer of 4 bits. */
    UINT4(21, 1),
    /** A float of 4 bits, 2 of them the exponent, with no infinity. */
    FLOAT4_E2M1FN(23, 1),
    /** A float of 6 bits, 2 of them the exponent, with no infinity. */
    FLOAT6_E2M3FN(27, 1),
    /** A float of 6 bits, 3 of them the exponent, with no infinity. */
    FLOAT6_E3M2FN(28, 1),
    /** A float of 8 bits, 4 of them the exponent, with no infinity. */
    FLOAT8_E4M3FN(17, 1),
    /** A float of 8 bits, 4 of them the exponent, with no infinity or negative zero. */
    FLOAT8_E4M3FNUZ(18, 1),
    /** A float of 8 bits, 5 of them the exponent. */
    FLOAT8_E5M2(19, 1),
    /** A float of 8 bits, 5 of them the exponent, with no infinity or negative zero. */
    FLOAT8_E5M2FNUZ(20, 1),
    /** A power of two in 8 bits, with no sign. */
    FLOAT8_E8M0FNU(24, 1);

    // Add no constant, since programs switch over these. That is why a complex tensor has the dtype of its parts.

    private static final DType[] BY_CODE = new DType[64];

    static {
        for (DType dtype : values()) {
            BY_CODE[dtype.code] = dtype;
        }
    }

    /** Its number in ONNX's TensorProto. */
    final int code;
    /** In a buffer, where even the narrowest element has a byte to itself. */
    final int bytes;

    DType(int code, int bytes) {
        this.code = code;
        this.bytes = bytes;
    }

    static DType of(long code) {
        if (code >= BY_CODE.length || BY_CODE[(int) code] == null) {
            throw new InvalidArgumentException("ONNX's data type " + code + " has no DType; cast it in the model");
        }
        return BY_CODE[(int) code];
    }

    /** {@return the name that messages use, such as {@code float32}} */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
