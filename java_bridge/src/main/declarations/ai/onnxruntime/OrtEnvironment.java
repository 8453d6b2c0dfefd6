package ai.onnxruntime;

public final class OrtEnvironment {
    public static native OrtEnvironment getEnvironment();
}
