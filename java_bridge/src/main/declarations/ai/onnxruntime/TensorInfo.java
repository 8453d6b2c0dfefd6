package ai.onnxruntime;

public class TensorInfo {
    public OnnxTensorType onnxType;

    public native long[] getShape();

    public native long getNumElements();

    public enum OnnxTensorType {}
}
