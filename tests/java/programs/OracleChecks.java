import static org.eagerops.Index.*;

import java.util.Arrays;
import java.util.List;
import org.eagerops.*;

/** Prints each result beside the NumPy expression that it must equal. test_api.py compares them. */
public class OracleChecks extends Check {
    static final Tensor x = Scope.detach(Tensor.of(floats(1, -3, 2.5f, 6, 5, -4), 2, 3));
    static final Tensor y = Scope.detach(Tensor.of(floats(2, -3, 0.5f)));
    static final Tensor n = Scope.detach(Tensor.of(new int[] {7, -2, 0, 1, 1, 5}, 2, 3));

    static void is(String numpy, Tensor actual) {
        String values = Arrays.toString(actual.cast(DType.FLOAT64).toDoubleArray());
        System.out.println(String.join("\t", "value", numpy, actual.dtype().toString(), Arrays.toString(actual.shape()), values));
    }

    public static void arithmetic() {
        is("x + y", x.add(y));
        is("n + 5", n.add(5));
        is("x + 2.5", x.add(2.5f));
        is("x - y", x.sub(y));
        is("n - 5", n.sub(5));
        is("x - 2.5", x.sub(2.5f));
        is("x * y", x.mul(y));
        is("n * 5", n.mul(5));
        is("x * 2.5", x.mul(2.5f));
        is("x / y", x.div(y));
        is("n / 5", n.div(5));
        is("x / 2.5", x.div(2.5f));
        is("x // y", x.floorDiv(y));
        is("n // 5", n.floorDiv(5));
        is("x // 2.5", x.floorDiv(2.5f));
        is("x % y", x.mod(y));
        is("n % 5", n.mod(5));
        is("x % 2.5", x.mod(2.5f));
        is("x == y", x.eq(y));
        is("n == 5", n.eq(5));
        is("x == 2.5", x.eq(2.5f));
        is("x != y", x.ne(y));
        is("n != 5", n.ne(5));
        is("x != 2.5", x.ne(2.5f));
        is("x < y", x.lt(y));
        is("n < 5", n.lt(5));
        is("x < 2.5", x.lt(2.5f));
        is("x <= y", x.le(y));
        is("n <= 5", n.le(5));
        is("x <= 2.5", x.le(2.5f));
        is("x > y", x.gt(y));
        is("n > 5", n.gt(5));
        is("x > 2.5", x.gt(2.5f));
        is("x >= y", x.ge(y));
        is("n >= 5", n.ge(5));
        is("x >= 2.5", x.ge(2.5f));
        is("n * 0.5", n.mul(0.5));
        is("n.astype('i8') + (2**53 + 1) - 2**53", n.cast(DType.INT64).add((1L << 53) + 1).sub(1L << 53));
        is("x ** 2", x.pow(2));
        is("np.abs(x) ** y", x.abs().pow(y));
        is("np.maximum(x, y)", x.maximum(y));
        is("np.minimum(n, 1)", n.minimum(1));
        is("(x > 0) & (n > 1)", x.gt(0).and(n.gt(1)));
        is("(x > 0) | (n > 1)", x.gt(0).or(n.gt(1)));
        is("~((x > 0) ^ (n > 1))", x.gt(0).xor(n.gt(1)).not());
        is("-x", x.neg());
        is("special.expit(x)", x.sigmoid());
        is("np.isnan(np.log(x))", x.log().isNaN());
        is("np.isfinite(x / n)", x.div(n).isFinite());
        is("np.clip(n, 0, 5)", n.clip(0, 5));
        is("np.clip(x, -0.5, 2.25)", x.clip(-0.5, 2.25));
        is("np.sign(x)", x.sign());
        is("np.sqrt(x)", x.sqrt());
        is("np.square(x)", x.square());
        is("np.reciprocal(x)", x.reciprocal());
        is("np.exp(x)", x.exp());
        is("np.log(x)", x.log());
        is("np.sin(x)", x.sin());
        is("np.cos(x)", x.cos());
        is("np.tanh(x)", x.tanh());
        is("np.floor(x)", x.floor());
        is("np.ceil(x)", x.ceil());
        is("np.round(x)", x.round());
    }

    public static void reductions() {
        is("n.sum(0)", n.sum(0));
        is("n.sum(-1, keepdims=True)", n.sum(-1, true));
        is("x.prod(0)", x.prod(0));
        is("x.prod(-1, keepdims=True)", x.prod(-1, true));
        is("x.mean(0)", x.mean(0));
        is("x.mean(-1, keepdims=True)", x.mean(-1, true));
        is("x.std(0)", x.std(0));
        is("x.std(-1, keepdims=True)", x.std(-1, true));
        is("x.max(0)", x.max(0));
        is("x.max(-1, keepdims=True)", x.max(-1, true));
        is("x.min(0)", x.min(0));
        is("x.min(-1, keepdims=True)", x.min(-1, true));
        is("n.all(0)", n.all(0));
        is("n.all(-1, keepdims=True)", n.all(-1, true));
        is("n.any(0)", n.any(0));
        is("n.any(-1, keepdims=True)", n.any(-1, true));
        is("x.var(0)", x.variance(0));
        is("x.var(-1, keepdims=True)", x.variance(-1, true));
        is("x.sum()", x.sum());
        is("x.max((0, 1))", x.max(0, 1));
        is("special.logsumexp(x, 1)", x.logSumExp(1));
        is("x.argmax(-1)", x.argmax(-1));
        is("x.argmin(0, keepdims=True)", x.argmin(0, true));
        is("x.cumsum(1)", x.cumsum(1));
        is("special.softmax(x, 0)", x.softmax(0));
        is("special.log_softmax(y)", y.logSoftmax(-1));
        is("np.linalg.norm(x, axis=1)", x.norm(1));
        is("x / np.linalg.norm(x, axis=0)", x.normalize(0));
        is("x @ x.T", x.matmul(x.transpose()));
        is("x @ y", Tensor.einsum("ij,j->i", x, y));
        is("np.sort(x, 0)", x.sort(0));
        is("np.argsort(x)", x.argsort(-1));
        is("-np.sort(-x)[:, :2]", x.topK(2).values());
        is("np.argsort(-x, 0)[:1]", x.topK(1, 0).indices());
    }

    public static void shapes() {
        is("x.reshape(3, -1)", x.reshape(3, -1));
        is("x.ravel()", x.flatten());
        is("x[:, None].transpose(2, 0, 1)", x.expandDims(1).transpose(2, 0, 1));
        is("x.swapaxes(0, 1)", x.swapAxes(0, 1));
        is("x[0]", x.get(until(1)).squeeze());
        is("np.broadcast_to(y, (2, 3))", y.broadcastTo(2, 3));
        is("np.flip(x, 1)", x.flip(1));
        is("np.tile(x, (2, 1))", x.tile(2, 1));
        is("np.repeat(x, 2, 1)", x.repeat(2, 1));
        is("np.concat([x, n], 1)", x.concat(n, 1));
        is("np.concat([y, y, y])", Tensor.concat(List.of(y, y, y), 0));
        is("np.stack([y, -y], 1)", Tensor.stack(List.of(y, y.neg()), 1));
        is("np.split(x, 3, 1)[2]", x.split(3, 1).get(2));
        is("np.nonzero(n)[1]", n.nonzero().get(1));
        is("np.where(x > 0, x, y)", Tensor.where(x.gt(0), x, y));
        is("np.where(x > 0, n, 9)", Tensor.where(x.gt(0), n, 9));
        is("np.where(x > 0, -np.inf, x)", Tensor.where(x.gt(0), Double.NEGATIVE_INFINITY, x));
        is("np.zeros((2, 0), 'u1')", Tensor.zeros(DType.UINT8, 2, 0));
        is("np.ones((), 'f2')", Tensor.ones(DType.FLOAT16));
        is("np.full(2, 0.5)", Tensor.full(DType.FLOAT64, 0.5, 2));
        is("np.arange(2, 5)", Tensor.arange(2, 5));
        is("np.int32(3)", Tensor.scalar(3));
        is("np.float32(0.1)", Tensor.scalar(0.1f));
    }

    public static void indexing() {
        is("x[-1]", x.get(-1));
        is("x[:, -1]", x.get(":, -1"));
        is("x[..., ::-2, None]", x.get("..., ::-2, None"));
        is("x[1:, :2]", x.get(from(1), until(2)));
        is("x[None, ..., 0:3:2]", x.get(NEW_AXIS, ELLIPSIS, range(0, 3, 2)));
        is("x[::-1, 1]", x.get(every(-1), at(1)));
        is("x[x > 0]", x.get(of(x.gt(0))));
        is("x[:, [2, 0]]", x.get(ALL, of(Tensor.of(longs(2, 0)))));
        is("np.take(x, [2, 2], 1)", x.take(Tensor.of(longs(2, 2)), 1));
        is("np.sort(x)", x.takeAlongAxis(x.argsort(1), 1));
        is("assigned(x, np.s_[:, 1:], 0.5)", x.with(0.5, ":, 1:"));
        is("assigned(x, 0, y)", x.with(y, at(0)));
        is("assigned(n, n > 1, -1)", n.with(-1, of(n.gt(1))));
        is("x", x);
    }

    public static void typedOps() {
        is("x + y", Ops.add(x, y));
        is("np.minimum(x, 2)", Ops.clip(x, null, Tensor.scalar(2f)));
        is("np.maximum(np.maximum(x, y), -y)", Ops.max(x, y, y.neg()));
        is("np.concat([x, x])", Ops.concat(List.of(x, x), 0));
        is("x.astype('i1')", Ops.cast(x, DType.INT8));
        is("x.T", Ops.transpose(x, o -> o.perm(1, 0)));
        is("np.where(x > 0, x, x / 4)", Ops.leakyRelu(x, o -> o.alpha(0.25f)));
        is("np.where(x > 0, x, x / 2)", Ops.leakyRelu(x, o -> o.alpha(0.5f)));
        is("np.argsort(x)[:, :2]", Ops.topK(x, Tensor.of(longs(2)), o -> o.largest(0)).get(1));
        is("x[1:]", Ops.split(x, o -> o.numOutputs(2)).get(1));
        is("np.full(2, 7)", Ops.constantOfShape(Tensor.of(longs(2)), o -> o.value(Tensor.of(longs(7)))));
        is("np.stack([y, y])", Ops.concatFromSequence(Ops.sequenceConstruct(y, y), 0, o -> o.newAxis(1)));
        is("(x - 1) * 2", MlOps.scaler(x, o -> o.offset(1).scale(2)));
    }
}
