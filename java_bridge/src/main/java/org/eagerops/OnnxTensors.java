package org.eagerops;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Converts between a {@link Tensor} and the {@code OnnxTensor} of ONNX Runtime's own Java API, so that a
 * program can keep its sessions. Only this class needs {@code com.microsoft.onnxruntime:onnxruntime}.
 *
 * <p>After a conversion, the two sides can be closed in any order. Memory is shared only where a Java
 * buffer keeps it alive.
 */
public final class OnnxTensors {
    // By the end of ORT's name for each, since its numbers are not ONNX's.
    private static final String PREFIX = "ONNX_TENSOR_ELEMENT_DATA_TYPE_";
    private static final Map<String, DType> DTYPES = new HashMap<>(Map.of("FLOAT", DType.FLOAT32, "DOUBLE", DType.FLOAT64));
    // ORT's limit for a buffer.
    private static final int MOST_BYTES = Integer.MAX_VALUE - 8;

    static {
        for (DType dtype : DType.values()) {
            DTYPES.put(dtype.name().replace("_", ""), dtype);
        }
    }

    private OnnxTensors() {}

    /**
     * Runs a session of ONNX Runtime's Java API on tensors. The inputs are not copied, and the outputs are.
     *
     * @param session the session
     * @param inputs its inputs by name, with dtypes that {@link #toOnnxTensor} takes
     * @return its outputs by name, in the model's order
     * @throws OrtException if the session fails
     * @throws UnsupportedException if an input or an output cannot be converted
     */
    public static Map<String, Tensor> run(OrtSession session, Map<String, Tensor> inputs) throws OrtException {
        Require.nonNull(session, "session");
        Map<String, OnnxTensor> converted = new HashMap<>();
        // No buffer leaves this method, so their memory need not wait for the collector.
        List<Ledger.Entry> borrowed = new ArrayList<>();
        try {
            Require.noNulls(inputs, "inputs").forEach(
                    (name, tensor) -> converted.put(name, create(tensor, () -> Transfer.borrow(tensor, borrowed))));
            try (OrtSession.Result result = session.run(converted)) {
                return toTensors(result);
            }
        } finally {
            converted.values().forEach(OnnxTensor::close);
            borrowed.forEach(Ledger.Entry::release);
        }
    }

    /**
     * Makes an input for a session. It shares the memory of a contiguous tensor on the CPU, so never use
     * it as a pinned output. No {@link Scope} closes it, and shared memory is freed only after the
     * collector has found it.
     *
     * @param tensor a tensor of bool, int8, uint8, int16, int32, int64, float16, bfloat16, float32, float64
     *     or string, which are the dtypes that ONNX Runtime's Java API can make
     * @return the same elements, for the caller to close
     * @throws UnsupportedException if it has another dtype, or takes 2 GiB or more
     */
    public static OnnxTensor toOnnxTensor(Tensor tensor) {
        return create(Require.nonNull(tensor, "tensor"), tensor::asByteBuffer);
    }

    /**
     * Makes a tensor of an {@code OnnxTensor}. One that fills a Java buffer, as an input or a pinned output
     * does, shares that buffer: do not change or free it while the tensor is in use. An output that a
     * session allocated is copied, since closing its result frees it.
     *
     * @param value an open {@code OnnxTensor}, which stays open
     * @return the same elements
     * @throws InvalidArgumentException if it is closed, or is a sequence, a map or a sparse tensor
     * @throws UnsupportedException if ONNX Runtime's Java API cannot read its dtype or its size
     */
    public static Tensor toTensor(OnnxValue value) {
        return toTensor(Require.nonNull(value, "value"), "the value");
    }

    /**
     * Converts each output of a run as {@link #toTensor} does.
     *
     * @param result an open result, which stays open
     * @return its outputs by name, in its order
     */
    public static Map<String, Tensor> toTensors(OrtSession.Result result) {
        Require.nonNull(result, "result");
        try (Scope scope = Scope.open()) {
            Map<String, Tensor> tensors = new LinkedHashMap<>();
            for (Map.Entry<String, OnnxValue> output : outputsOf(result)) {
                tensors.put(output.getKey(), toTensor(output.getValue(), "the output " + output.getKey()));
            }
            return scope.keep(tensors);
        }
    }

    private static List<Map.Entry<String, OnnxValue>> outputsOf(OrtSession.Result result) {
        List<Map.Entry<String, OnnxValue>> outputs = new ArrayList<>();
        try {
            result.forEach(outputs::add);
        } catch (IllegalStateException e) { // A result has no other way to say so.
            throw new InvalidArgumentException("the result is closed; convert it before closing it");
        }
        return outputs;
    }

    private static OnnxTensor create(Tensor tensor, Supplier<ByteBuffer> bytes) {
        if (tensor.isComplex()) {
            throw new UnsupportedException("an OnnxTensor cannot be complex; convert Tensors.real and Tensors.imag of it");
        }
        try {
            if (tensor.dtype() == DType.STRING) {
                return OnnxTensor.createTensor(OrtEnvironment.getEnvironment(), tensor.toStringArray(), tensor.shape());
            }
            OnnxJavaType type = javaType(tensor.dtype());
            checkSize(tensor.size(), tensor.dtype(), tensor.shape());
            return OnnxTensor.createTensor(OrtEnvironment.getEnvironment(), bytes.get(), tensor.shape(), type);
        } catch (OrtException e) {
            throw new EagerOpsException("ONNX Runtime could not make an OnnxTensor: " + e.getMessage(), e);
        }
    }

    private static OnnxJavaType javaType(DType dtype) {
        return switch (dtype) {
            case FLOAT32 -> OnnxJavaType.FLOAT;
            case FLOAT64 -> OnnxJavaType.DOUBLE;
            case BOOL, INT8, UINT8, INT16, INT32, INT64, FLOAT16, BFLOAT16 -> OnnxJavaType.valueOf(dtype.name());
            default -> throw new UnsupportedException("ONNX Runtime's Java API cannot make a tensor of " + dtype + "; cast it first");
        };
    }

    private static Tensor toTensor(OnnxValue value, String what) {
        if (!(value instanceof OnnxTensor tensor)) {
            throw new InvalidArgumentException(what + " is an " + value.getClass().getSimpleName() + ", not an OnnxTensor");
        }
        TensorInfo info = tensor.getInfo();
        DType dtype = DTYPES.get(info.onnxType.name().substring(PREFIX.length()));
        if (dtype == null) {
            throw new UnsupportedException("ONNX Runtime's Java API cannot read the dtype of " + what + "; cast it in the model");
        }
        long[] shape = info.getShape();
        long count = info.getNumElements();
        checkSize(count, dtype, shape);
        Object elements = elementsOf(tensor, dtype, count, what);
        if (dtype == DType.STRING) {
            return Bridge.call("from_strings", flattened(elements).toArray(String[]::new), shape);
        }
        if (elements instanceof Buffer own && own.isDirect()) {
            // ORT takes a buffer's bytes in the machine's order, whatever order the buffer claims.
            return Loans.lend(own, ByteOrder.nativeOrder(), dtype, shape);
        }
        return Transfer.copied((ByteBuffer) elements, (int) count, dtype, shape,
                (to, from, start, length) -> Transfer.copyRaw(to, from, start, length, dtype));
    }

    /** Nested strings, the direct buffer that it fills, or a copy on the heap. Closing it frees none of them. */
    private static Object elementsOf(OnnxTensor tensor, DType dtype, long count, String what) {
        // `close` takes this lock, so no other thread frees the memory while it is being copied.
        synchronized (tensor) {
            if (tensor.isClosed()) {
                throw new InvalidArgumentException(what + " is closed; convert it before closing it or its result");
            }
            if (count == 0) {
                return dtype == DType.STRING ? new String[0] : ByteBuffer.allocate(0);
            }
            if (dtype == DType.STRING) {
                return stringsOf(tensor);
            }
            Buffer own = bufferOf(tensor);
            // Its position may have moved since, so only a buffer with no room to spare tells where the elements are.
            boolean filled = own != null && own.capacity() == (own instanceof ByteBuffer ? count * dtype.bytes : count);
            return filled ? own.clear() : tensor.getByteBuffer();
        }
    }

    private static Buffer bufferOf(OnnxTensor tensor) {
        try {
            return tensor.getBufferRef().orElse(null);
        } catch (NullPointerException e) { // ORT 1.29 throws this where it promises an empty Optional.
            return null;
        }
    }

    private static Object stringsOf(OnnxTensor tensor) {
        try {
            return tensor.getValue();
        } catch (OrtException e) {
            throw new EagerOpsException("ONNX Runtime could not read the strings of an OnnxTensor: " + e.getMessage(), e);
        }
    }

    private static Stream<Object> flattened(Object nested) {
        return nested instanceof Object[] rows ? Arrays.stream(rows).flatMap(OnnxTensors::flattened) : Stream.of(nested);
    }

    private static void checkSize(long count, DType dtype, long[] shape) {
        if (count > MOST_BYTES / dtype.bytes) {
            throw new UnsupportedException(dtype + Arrays.toString(shape) + " is too large for ONNX Runtime's Java API, whose limit is 2 GiB");
        }
    }
}
