package ai.onnxruntime;

import java.util.Map;

public class OrtSession {
    public native Result run(Map<String, ? extends OnnxTensorLike> inputs) throws OrtException;

    public abstract static class Result implements AutoCloseable, Iterable<Map.Entry<String, OnnxValue>> {
        @Override
        public native void close();
    }
}
