package org.eagerops.internal;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.eagerops.EagerOpsException;
import org.eagerops.SetupException;

/**
 * C through {@code java.lang.foreign}, for JDK 22 and later. It goes by reflection so that one jar,
 * built by JDK 17, serves every JDK.
 */
final class ForeignAccess implements NativeAccess {
    private final Class<?> segment = type("MemorySegment");
    private final Class<?> layout = type("MemoryLayout");
    private final Class<?> descriptor = type("FunctionDescriptor");
    private final Class<?> arena = type("Arena");
    private final Class<?> linkerType = type("Linker");
    private final Object linker = call(linkerType, null, "nativeLinker", types());

    @Override
    public long symbol(String name) {
        Object lookup = call(linkerType, linker, "defaultLookup", types());
        Optional<?> found = (Optional<?>) call(type("SymbolLookup"), lookup, "find", types(String.class), name);
        return address(found.orElseThrow(() -> new SetupException("the C library has no " + name)));
    }

    @Override
    public Object invoke(long address, Class<?> result, Object... arguments) {
        Class<?>[] parameters = new Class<?>[arguments.length];
        for (int i = 0; i < arguments.length; i++) {
            parameters[i] = arguments[i] instanceof Integer ? int.class : long.class;
        }
        MethodHandle function = function(address, result, parameters);
        try {
            return function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public LongConsumer bind(long address) {
        MethodHandle function = function(address, void.class, long.class);
        return argument -> {
            try {
                function.invokeExact(argument);
            } catch (Error e) {
                throw e;
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        };
    }

    private MethodHandle function(long address, Class<?> result, Class<?>... parameters) {
        Object layouts = Array.newInstance(layout, parameters.length);
        for (int i = 0; i < parameters.length; i++) {
            Array.set(layouts, i, layoutOf(parameters[i]));
        }
        Object signature = result == void.class
                ? call(descriptor, null, "ofVoid", types(layouts.getClass()), layouts)
                : call(descriptor, null, "of", types(layout, layouts.getClass()), layoutOf(result), layouts);
        Object options = Array.newInstance(type("Linker$Option"), 0);
        Class<?>[] types = types(segment, descriptor, options.getClass());
        return (MethodHandle) call(linkerType, linker, "downcallHandle", types, at(address), signature, options);
    }

    @Override
    public long addressOf(Buffer direct) {
        return address(call(segment, null, "ofBuffer", types(Buffer.class), direct.duplicate().clear()));
    }

    @Override
    public ByteBuffer view(long address, int size, Runnable unused) {
        Object owner = call(arena, null, "ofAuto", types());
        Consumer<Object> cleanup = ignored -> unused.run();
        Class<?>[] types = types(long.class, arena, Consumer.class);
        Object sized = call(segment, at(address), "reinterpret", types, (long) size, owner, cleanup);
        return (ByteBuffer) call(segment, sized, "asByteBuffer", types());
    }

    private Object at(long address) {
        return call(segment, null, "ofAddress", types(long.class), address);
    }

    private long address(Object memory) {
        return (Long) call(segment, memory, "address", types());
    }

    private static Object layoutOf(Class<?> type) {
        try {
            return type("ValueLayout").getField(type == int.class ? "JAVA_INT" : "JAVA_LONG").get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static Class<?>[] types(Class<?>... types) {
        return types;
    }

    private static Class<?> type(String name) {
        try {
            return Class.forName("java.lang.foreign." + name);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    private static Object call(Class<?> type, Object owner, String name, Class<?>[] types, Object... arguments) {
        try {
            return type.getMethod(name, types).invoke(owner, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IllegalCallerException denied) {
                Module ours = ForeignAccess.class.getModule();
                throw new SetupException(denied.getMessage() + "; run java with --enable-native-access="
                        + (ours.isNamed() ? ours.getName() : "ALL-UNNAMED"));
            }
            throw new EagerOpsException(e.getCause().getMessage(), e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
