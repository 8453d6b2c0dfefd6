package org.eagerops;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Values as they cross between Java and Python. {@code _wire.py} is the other half.
 *
 * <p>A value is a 64-bit word and what follows it. A positive word is a handle; any other is a tag.
 */
final class Wire {
    static final int NONE = 0, BOOL = -1, INT = -2, FLOAT = -3, TEXT = -4, BYTES = -5, LIST = -6, TUPLE = -7;
    static final int MAP = -8, DTYPE = -9, SLICE = -10, ELLIPSIS = -11, TENSOR = -12, OBJECT = -13;
    static final int ERROR = -14, SPILLED = -15;

    private Wire() {}

    /** An array is a tuple in Python, and a collection is a list. */
    static void write(Object value, Mailbox out) {
        if (value instanceof Resource resource) {
            out.word(resource.handle());
        } else if (value instanceof Handle handle) {
            out.word(handle.id());
        } else if (value == null) {
            out.word(NONE);
        } else if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            out.word(INT).word(((Number) value).longValue());
        } else if (value instanceof Double || value instanceof Float) {
            out.word(FLOAT).word(Double.doubleToRawLongBits(((Number) value).doubleValue()));
        } else if (value instanceof Boolean flag) {
            out.word(BOOL).word(flag ? 1 : 0);
        } else if (value instanceof Path path && path.getFileSystem() != FileSystems.getDefault()) {
            throw new InvalidArgumentException(path.toUri() + " is not on the default file system; use a file there and copy it");
        } else if (value instanceof CharSequence || value instanceof Path) {
            out.word(TEXT).blob(utf8(value.toString()));
        } else if (value instanceof byte[] bytes) {
            out.word(BYTES).blob(ByteBuffer.wrap(bytes));
        } else if (value instanceof DType dtype) {
            out.word(DTYPE).word(dtype.code);
        } else if (value instanceof Device device) {
            out.word(device.handle.id());
        } else if (value instanceof Index index) {
            index.writeTo(out);
        } else {
            writeGroup(value, out);
        }
    }

    private static void writeGroup(Object value, Mailbox out) {
        if (value.getClass().isArray()) {
            int length = Array.getLength(value);
            out.word(TUPLE).word(length);
            for (int i = 0; i < length; i++) {
                write(Array.get(value, i), out);
            }
        } else if (value instanceof Collection<?> collection) {
            Object[] items = collection.toArray();
            out.word(LIST).word(items.length);
            for (Object item : items) {
                write(item, out);
            }
        } else if (value instanceof Map<?, ?> map) {
            List<Map.Entry<?, ?>> entries = new ArrayList<>(map.entrySet());
            out.word(MAP).word(entries.size());
            for (Map.Entry<?, ?> entry : entries) {
                write(entry.getKey(), out);
                write(entry.getValue(), out);
            }
        } else {
            throw new InvalidArgumentException("eagerops cannot take a " + value.getClass().getName());
        }
    }

    /** A tuple is an array in Java, and a list is a list. */
    static Object read(ByteBuffer in) {
        int tag = (int) in.getLong();
        return switch (tag) {
            case TENSOR -> new Tensor(new Handle(in.getLong()), in.getLong(), in.getLong());
            case NONE -> null;
            case BOOL -> Boolean.valueOf(in.getLong() != 0);
            case INT -> Long.valueOf(in.getLong());
            case FLOAT -> Double.valueOf(in.getDouble());
            case TEXT -> new String(bytes(in), UTF_8);
            case BYTES -> bytes(in);
            case LIST -> Collections.unmodifiableList(items(in));
            case TUPLE -> items(in).toArray();
            case MAP -> map(in);
            case DTYPE -> DType.of(in.getLong());
            case OBJECT -> new Handle(in.getLong());
            case ERROR -> throw exception(in.getLong(), (String) read(in));
            default -> throw new AssertionError("Python sent the tag " + tag);
        };
    }

    /** A reply, as the type that the function is known to give. */
    @SuppressWarnings("unchecked")
    static <T> T cast(Object value) {
        return (T) value;
    }

    private static EagerOpsException exception(long kind, String message) {
        return switch ((int) kind) {
            case 0 -> new DeviceException(message);
            case 1 -> new OutOfMemoryException(message);
            case 2 -> new UnsupportedException(message);
            case 3 -> new SetupException(message);
            case 4 -> new QueueFullException(message);
            case 5 -> new InterruptedCallException(message);
            case 6 -> new InvalidArgumentException(message);
            default -> new EagerOpsException(message);
        };
    }

    private static ByteBuffer utf8(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        if (new String(bytes, UTF_8).equals(text)) {
            return ByteBuffer.wrap(bytes);
        }
        throw new InvalidArgumentException("ONNX strings are UTF-8, and this one has half of a surrogate pair");
    }

    private static byte[] bytes(ByteBuffer in) {
        byte[] bytes = new byte[(int) in.getLong()];
        in.get(bytes);
        return bytes;
    }

    private static List<Object> items(ByteBuffer in) {
        int count = (int) in.getLong();
        List<Object> items = new ArrayList<>(count);
        while (items.size() < count) {
            items.add(read(in));
        }
        return items;
    }

    private static Map<Object, Object> map(ByteBuffer in) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (long left = in.getLong(); left > 0; left--) {
            map.put(read(in), read(in));
        }
        return Collections.unmodifiableMap(map);
    }
}
