import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.eagerops.*;

/** Deploys an application several times, as a server does: each with its own copy of the jars in the arguments. */
public class Loaders {
    public static void main(String[] jars) throws Exception {
        try (URLClassLoader one = loader(jars); URLClassLoader two = loader(jars)) {
            Function<String, Object> first = deploy(one), second = deploy(two);
            // Both are the first to need Python.
            CompletableFuture<Object> atOnce = CompletableFuture.supplyAsync(() -> second.apply("lend"));
            System.out.println(first.apply("lend") + " " + atOnce.join());
            // Each has lent a buffer of the same number. Only the first one's is free now.
            first.apply("close");
            System.out.println(second.apply("free") + " " + first.apply("free") + " " + second.apply("sum"));
        }
        System.gc();
        try (URLClassLoader again = loader(jars)) {
            System.out.println(deploy(again).apply("lend"));
        }
    }

    private static URLClassLoader loader(String[] jars) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String jar : jars) {
            urls.add(Path.of(jar).toUri().toURL());
        }
        return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    @SuppressWarnings("unchecked")
    private static Function<String, Object> deploy(ClassLoader loader) throws Exception {
        return (Function<String, Object>) loader.loadClass("Loaders$Application").getConstructor().newInstance();
    }

    public static class Application implements Function<String, Object> {
        private Tensor tensor;
        private WeakReference<ByteBuffer> memory;

        @Override
        public Object apply(String request) {
            switch (request) {
                case "lend" -> {
                    ByteBuffer bytes = ByteBuffer.allocateDirect(12).order(ByteOrder.nativeOrder());
                    memory = new WeakReference<>(bytes);
                    FloatBuffer floats = bytes.asFloatBuffer().put(new float[] {1, 2, 3}).flip();
                    tensor = Tensor.of(floats, 3);
                }
                case "close" -> {
                    tensor.close();
                    return Tensor.arange(0, 1).longValue(); // A release travels with the next call.
                }
                case "free" -> {
                    Tensor.of(ByteBuffer.allocateDirect(1), DType.UINT8, 1); // Lending takes back what is free.
                    System.gc();
                    return memory.get() == null;
                }
                default -> {}
            }
            return tensor.sum().floatValue();
        }
    }
}
