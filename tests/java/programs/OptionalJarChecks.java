import java.io.File;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.eagerops.*;

public class OptionalJarChecks extends Check {
    /** Frameworks scan a jar's classes by reflection, which loads every type in their signatures. */
    public static void theOtherClassesReflectWithoutOrtsJar() throws Exception {
        ClassLoader loader = Tensor.class.getClassLoader();
        same(loader.getResource("ai/onnxruntime/OnnxTensor.class"), null);
        try (ZipFile jar = new ZipFile(new File(Tensor.class.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
            List<String> others = jar.stream().map(ZipEntry::getName)
                    .filter(name -> name.matches("org/eagerops/(?!OnnxTensors)[^/]+\\.class")).toList();
            same(others.contains("org/eagerops/Tensor.class"), true);
            for (String name : others) {
                Class<?> type = Class.forName(name.replace(".class", "").replace('/', '.'), false, loader);
                type.getDeclaredMethods();
                type.getDeclaredFields();
                type.getDeclaredConstructors();
            }
        }
    }
}
