import org.eagerops.Tensor;

public class Library {
    public static Tensor doubled(Tensor x) {
        return x.mul(2);
    }
}
