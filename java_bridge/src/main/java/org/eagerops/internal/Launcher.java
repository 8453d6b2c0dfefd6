package org.eagerops.internal;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** Runs a program as {@code java} would, in a JVM that Python started, and then ends the process. */
public final class Launcher {
    private static final int JDK = Runtime.version().feature();
    private static final boolean INSTANCE_MAINS = JDK >= 25;
    private static final String SOURCE_LAUNCHER = "com.sun.tools.javac.launcher." + (JDK >= 22 ? "SourceLauncher" : "Main");
    private static volatile int status;

    private Launcher() {}

    /** The mode is "class", "jar" or "source". */
    public static void launch(String mode, String target, String[] arguments) {
        // JPype moves a class path that is not ASCII out of the property where javac and others look.
        String moved = System.getProperty("jpype.class.path");
        if (moved != null) {
            System.setProperty("java.class.path", URLDecoder.decode(moved, StandardCharsets.UTF_8));
        }
        // A thread of its own, so that -Xss holds for it and other threads can join it.
        Thread main = new Thread(() -> run(mode, target, arguments), "main");
        main.setDaemon(false);
        main.setContextClassLoader(ClassLoader.getSystemClassLoader());
        main.start();
        for (Optional<Thread> next = Optional.of(main); next.isPresent(); next = anyUserThread()) {
            try {
                next.get().join();
            } catch (InterruptedException notMeantForUs) {
                continue;
            }
        }
        System.exit(status);
    }

    private static Optional<Thread> anyUserThread() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.isDaemon() && thread != Thread.currentThread())
                .findAny();
    }

    private static void run(String mode, String target, String[] arguments) {
        status = 1;
        try {
            MethodHandle main = switch (mode) {
                case "source" -> mainOf(SOURCE_LAUNCHER, Stream.concat(Stream.of(target), Stream.of(arguments)).toArray(String[]::new));
                case "jar" -> mainOf(mainClassOf(target), arguments);
                default -> mainOf(target.replace('/', '.'), arguments);
            };
            main.invoke();
            status = 0;
        } catch (NotLaunched e) {
            System.err.println("Error: " + e.getMessage());
        } catch (Throwable e) {
            e.setStackTrace(withoutOurFrames(e.getStackTrace()));
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
        }
    }

    private static String mainClassOf(String path) throws NotLaunched {
        try (JarFile jar = new JarFile(path)) {
            Manifest manifest = jar.getManifest();
            String name = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            if (name == null) {
                throw new NotLaunched("no main manifest attribute, in " + path);
            }
            return name.strip();
        } catch (IOException e) {
            throw new NotLaunched("Invalid or corrupt jarfile " + path);
        }
    }

    /** The main method, with its receiver and arguments bound. */
    private static MethodHandle mainOf(String name, String[] arguments) throws NotLaunched, ReflectiveOperationException {
        Class<?> type;
        try {
            type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            throw new NotLaunched("Could not find or load main class " + name + "\nCaused by: " + e);
        }
        Method method = declaredMain(type, String[].class).or(() -> declaredMain(type)).orElseThrow(() -> new NotLaunched(
                "Main method not found in class " + name + ", please define it as public static void main(String[] args)"));
        method.trySetAccessible();
        MethodHandle main = MethodHandles.lookup().unreflect(method).asFixedArity();
        if (!Modifier.isStatic(method.getModifiers())) {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            MethodHandle receiver = MethodHandles.lookup().unreflectConstructor(constructor);
            main = MethodHandles.collectArguments(main, 0, receiver.asType(receiver.type().changeReturnType(method.getDeclaringClass())));
        }
        return method.getParameterCount() == 0 ? main : main.bindTo(arguments);
    }

    private static Optional<Method> declaredMain(Class<?> type, Class<?>... parameters) {
        Stream<Method> declared = Stream.<Class<?>>iterate(type, each -> each != null, Class::getSuperclass)
                .flatMap(each -> Stream.of(each.getDeclaredMethods()));
        return Stream.concat(Stream.of(type.getMethods()), declared)
                .filter(method -> method.getName().equals("main") && Arrays.equals(method.getParameterTypes(), parameters))
                .filter(Launcher::isLaunchable)
                .findFirst();
    }

    private static boolean isLaunchable(Method method) {
        int modifiers = method.getModifiers();
        boolean classic = Modifier.isPublic(modifiers) && Modifier.isStatic(modifiers) && method.getParameterCount() == 1;
        return method.getReturnType() == void.class && (classic || (INSTANCE_MAINS && !Modifier.isPrivate(modifiers)));
    }

    private static StackTraceElement[] withoutOurFrames(StackTraceElement[] frames) {
        return Stream.of(frames)
                .takeWhile(frame -> !frame.getClassName().equals(Launcher.class.getName()))
                .toArray(StackTraceElement[]::new);
    }

    private static final class NotLaunched extends Exception {
        private static final long serialVersionUID = 1;

        NotLaunched(String message) {
            super(message);
        }
    }
}
