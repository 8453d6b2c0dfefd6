package org.eagerops;

import java.util.Locale;

/** The type of a tensor's elements. */
public enum DType {
    BOOL(9, 1),
    INT8(3, 1),
    INT16(5, 2),
    INT32(6, 4),
    INT64(7, 8),
    UINT8(2, 1),
    UINT16(4, 2),
    UINT32(12, 4),
    UINT64(13, 8),
    FLOAT16(10, 2),
    BFLOAT16(16, 2),
    FLOAT32(1, 4),
    FLOAT64(11, 8),
    STRING(8, 8),
    INT2(26, 1),
    INT4(22, 1),
    UINT2(25, 1),
    UINT4(21, 1),
    FLOAT4_E2M1FN(23, 1),
    FLOAT6_E2M3FN(27, 1),
    FLOAT6_E3M2FN(28, 1),
    FLOAT8_E4M3FN(17, 1),
    FLOAT8_E4M3FNUZ(18, 1),
    FLOAT8_E5M2(19, 1),
    FLOAT8_E5M2FNUZ(20, 1),
    FLOAT8_E8M0FNU(24, 1);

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

    /** The name that messages use, such as {@code float32}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
