import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import org.eagerops.*;

/** Runs each public method of the named classes, and has their assertions. */
public class Check {
    public static void main(String[] classes) throws Exception {
        int status = 0;
        for (String name : classes) {
            Method[] methods = Class.forName(name).getDeclaredMethods();
            Arrays.sort(methods, Comparator.comparing(Method::getName));
            for (Method method : methods) {
                if (Modifier.isPublic(method.getModifiers())) {
                    try (Scope scope = name.equals("MemoryChecks") ? null : Scope.open()) {
                        method.invoke(null);
                        System.out.println("passed\t" + name + "." + method.getName());
                    } catch (InvocationTargetException e) {
                        e.getCause().printStackTrace();
                        status = 1;
                    }
                }
            }
        }
        System.exit(status);
    }

    static Path model(String name) {
        return Path.of(System.getProperty("models"), name);
    }

    static float[] floats(float... values) {
        return values;
    }

    static long[] longs(long... values) {
        return values;
    }

    static void same(Object actual, Object expected) {
        if (!Objects.deepEquals(actual, expected)) {
            String both = Arrays.deepToString(new Object[] {actual, expected});
            throw new AssertionError("actual and expected: " + both.substring(0, Math.min(both.length(), 500)));
        }
    }

    static void fails(String message, Runnable call) {
        try {
            call.run();
        } catch (EagerOpsException e) {
            if (!e.getMessage().contains(message)) {
                throw new AssertionError("expected a message with: " + message, e);
            }
            return;
        }
        throw new AssertionError("expected a failure with: " + message);
    }
}
