import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** Prints all that a compiled program can link to in a jar, inherited members included. */
public class Linkage {
    public static void main(String[] args) throws IOException, ClassNotFoundException {
        URL[] path = new URL[args.length];
        for (int i = 0; i < args.length; i++) {
            path[i] = Path.of(args[i]).toUri().toURL();
        }
        try (JarFile jar = new JarFile(args[0]); URLClassLoader loader = new URLClassLoader(path, null)) {
            for (String name : jar.stream().map(JarEntry::getName).toList()) {
                if (name.matches("org/eagerops/[\\w$]+\\.class")) {
                    Class<?> type = loader.loadClass(name.replace(".class", "").replace('/', '.'));
                    if (Modifier.isPublic(type.getModifiers())) {
                        facts(type).forEach(fact -> System.out.println(type.getName() + " " + fact));
                    }
                }
            }
        }
    }

    private static Stream<String> facts(Class<?> type) {
        Object[] constants = type.isEnum() ? type.getEnumConstants() : new Object[0];
        return Stream.of(
                Stream.of(type.isInterface() ? "is an interface" : "is a class"),
                Stream.of("can be extended").filter(fact -> !Modifier.isFinal(type.getModifiers()) && !type.isSealed()),
                supertypes(type).filter(each -> Modifier.isPublic(each.getModifiers())).map(each -> "is a " + each.getName()),
                Stream.of(type.getConstructors()).map(each -> "new" + Arrays.toString(each.getParameterTypes())),
                Stream.of(type.getMethods()).map(Linkage::describe),
                Stream.of(type.getFields()).map(Field::toString),
                Stream.of(constants).map(each -> ((Enum<?>) each).name() + " is at " + ((Enum<?>) each).ordinal()))
                .flatMap(facts -> facts);
    }

    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.concat(Stream.<Class<?>>ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .flatMap(each -> Stream.concat(Stream.of(each), supertypes(each)));
    }

    private static String describe(Method method) {
        return (Modifier.isStatic(method.getModifiers()) ? "static " : "") + method.getReturnType().getTypeName() + " "
                + method.getName() + Arrays.toString(method.getParameterTypes());
    }
}
