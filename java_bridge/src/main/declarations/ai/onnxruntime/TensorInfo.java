package ai.onnxruntime;

public class TensorInfo {
    public OnnxJavaType type;
    public OnnxTensorType onnxType;

    public native long[] getShape();

    public enum OnnxTensorType {
        ;
        public int value;
    }
}
