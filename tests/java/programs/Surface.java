import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;
import org.eagerops.*;

/**
 * Looks at every public class that is named on the input, one to a line, and prints what is wrong.
 * Nothing here reaches Python: each argument and each receiver is an empty shell.
 */
public class Surface {
    static final List<String> IMPORTED_BESIDE = List.of("java.lang", "java.util", "java.util.function", "ai.onnxruntime");
    // An op takes null for an input that is left out, and Python looks through a tensor's strings.
    static final Set<String> TAKE_NULL_ELEMENTS = Set.of("Op.invoke(inputs)", "Op.invokeValues(inputs)", "Tensor.of(values)");

    /** The arguments are the parameters that may be null, such as "Model.load(device)". */
    public static void main(String[] nullable) throws Exception {
        int refusals = 0;
        for (String name : new Scanner(System.in).tokens().toList()) {
            Class<?> type = Class.forName(name);
            if (!Modifier.isPublic(type.getModifiers())) {
                continue;
            }
            for (String other : IMPORTED_BESIDE) {
                if (type.getEnclosingClass() == null && isPublicClass(other + "." + type.getSimpleName())) {
                    System.out.println(other + " has a " + type.getSimpleName() + " too");
                }
            }
            for (Class<?> owner = type; !type.isEnum() && owner.getPackage() == type.getPackage(); owner = owner.getSuperclass()) {
                for (Method method : owner.getDeclaredMethods()) {
                    if (Modifier.isPublic(method.getModifiers()) && !method.isSynthetic() && !method.getName().equals("equals")) {
                        refusals += tryNulls(type, method, Set.of(nullable));
                    }
                }
            }
        }
        System.out.println(refusals);
    }

    static boolean isPublicClass(String name) {
        try {
            return Modifier.isPublic(Class.forName(name, false, Surface.class.getClassLoader()).getModifiers());
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    static int tryNulls(Class<?> type, Method method, Set<String> nullable) throws Exception {
        int refusals = 0;
        Parameter[] parameters = method.getParameters();
        for (int at = 0; at < parameters.length; at++) {
            String name = parameters[at].getName();
            String place = method.getDeclaringClass().getSimpleName() + "." + method.getName() + "(" + name + ")";
            Class<?> kind = parameters[at].getType();
            if (kind.isPrimitive() || nullable.contains(place)) {
                continue;
            }
            Map<String, Object> bad = new HashMap<>();
            bad.put(name + " is null", null);
            if (kind == List.class || kind.isArray() && !kind.componentType().isPrimitive() && !TAKE_NULL_ELEMENTS.contains(place)) {
                bad.put(name + "[0] is null", kind.isArray() ? Array.newInstance(kind.componentType(), 1) : Collections.singletonList(null));
            } else if (parameters[at].getParameterizedType().getTypeName().endsWith("String, org.eagerops.Tensor>")) {
                bad.put(name + "[x] is null", Collections.singletonMap("x", null));
            }
            for (Map.Entry<String, Object> each : bad.entrySet()) {
                Object[] arguments = new Object[parameters.length];
                for (int other = 0; other < arguments.length; other++) {
                    arguments[other] = other == at ? each.getValue() : shell(parameters[other].getType());
                }
                Throwable thrown = failure(method, Modifier.isStatic(method.getModifiers()) ? null : shell(type), arguments);
                if (thrown instanceof InvalidArgumentException && thrown.getMessage().equals(each.getKey())) {
                    refusals++;
                } else {
                    System.out.println(place + " should say \"" + each.getKey() + "\", but gives " + thrown);
                }
            }
        }
        return refusals;
    }

    static Throwable failure(Method method, Object receiver, Object[] arguments) throws Exception {
        method.setAccessible(true);
        try {
            method.invoke(receiver, arguments);
            return null;
        } catch (InvocationTargetException e) {
            return e.getCause();
        }
    }

    static Object shell(Class<?> type) throws Exception {
        if (type.isPrimitive()) {
            return Array.get(Array.newInstance(type, 1), 0);
        } else if (type.isArray()) {
            return Array.newInstance(type.componentType(), 0);
        } else if (type.isEnum()) {
            return type.getEnumConstants()[0];
        }
        for (Object plain : List.of("0", List.of("x"), Map.of(), Path.of("x"))) {
            if (type.isInstance(plain)) {
                return plain;
            }
        }
        if (java.nio.Buffer.class.isAssignableFrom(type)) {
            return type.getMethod("allocate", int.class).invoke(null, 0);
        } else if (type.isInterface()) {
            return Proxy.newProxyInstance(Surface.class.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> null);
        }
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return field.getType().getMethod("allocateInstance", Class.class).invoke(field.get(null), type);
    }
}
