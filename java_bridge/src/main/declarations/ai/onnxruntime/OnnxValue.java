package ai.onnxruntime;

public interface OnnxValue extends AutoCloseable {
    Object getValue() throws OrtException;

    boolean isClosed();

    @Override
    void close();
}
