package ai.onnxruntime;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Optional;

public abstract class OnnxTensor extends OnnxTensorLike {
    public static native OnnxTensor createTensor(OrtEnvironment environment, String[] data, long[] shape)
            throws OrtException;

    public static native OnnxTensor createTensor(
            OrtEnvironment environment, ByteBuffer data, long[] shape, OnnxJavaType type) throws OrtException;

    public native TensorInfo getInfo();

    public native Optional<Buffer> getBufferRef();

    public native ByteBuffer getByteBuffer();
}
