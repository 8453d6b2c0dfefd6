import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.*;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicReference;
import org.eagerops.*;

public class MemoryChecks extends Check {
    static final int MIB_OF_FLOATS = 1 << 18;

    static long residentMib() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096 >> 20;
    }

    /** Collects, and then has freed memory written over. */
    static void churn() throws InterruptedException {
        System.gc();
        Thread.sleep(20);
        try (Scope scope = Scope.open()) {
            for (int i = 0; i < 4; i++) {
                Tensor.full(DType.FLOAT32, -1, MIB_OF_FLOATS);
                Tensor.of(ByteBuffer.allocateDirect(4 * MIB_OF_FLOATS).order(ByteOrder.nativeOrder()), DType.FLOAT32);
            }
        }
    }

    public static void aScopeClosesAllButWhatIsKept() {
        Tensor kept, detached, before = Tensor.scalar(0);
        try (Scope outer = Scope.open()) {
            Tensor dropped;
            try (Scope inner = Scope.open(Device.cpu())) {
                dropped = Tensor.arange(0, 3);
                kept = inner.keep(dropped.get("1:"));
                detached = Scope.detach(dropped.add(1));
                inner.keep(List.of(before));
            }
            fails("this Tensor was closed along with its Scope", () -> kept.add(dropped));
            fails("closed", dropped::shape);
            same(kept.toLongArray(), longs(1, 2));
            Scope.open(); // Never closed, so `outer` closes it.
        }
        same(List.of(kept.isClosed(), detached.isClosed(), before.isClosed()), List.of(true, false, false));
        detached.close();
        detached.close();
        fails("this Tensor was closed", detached::toLongArray);
        same(detached.toString(), "Tensor(closed)");
    }

    public static void aScopeBelongsToItsThread() throws Exception {
        try (Scope scope = Scope.open()) {
            CompletableFuture.runAsync(() -> fails("belongs to the thread", scope::close)).get();
        }
    }

    public static void scopedResultsDoNotAccumulate() throws Exception {
        try (Tensor x = Tensor.ones(DType.FLOAT32, MIB_OF_FLOATS)) {
            long before = residentMib();
            for (int i = 0; i < 400; i++) {
                try (Scope scope = Scope.open()) {
                    x.add(x);
                }
            }
            same(residentMib() - before < 50, true);
        }
    }

    public static void unclosedResultsAreCollected() throws Exception {
        try (Tensor x = Tensor.ones(DType.FLOAT32, MIB_OF_FLOATS)) {
            long before = residentMib();
            for (int i = 0; i < 1500; i++) {
                x.add(x);
            }
            same(residentMib() - before < 750, true);
        }
    }

    public static void aViewOutlivesItsTensor() throws Exception {
        FloatBuffer view;
        try (Scope scope = Scope.open()) {
            view = Tensor.full(DType.FLOAT32, 3, MIB_OF_FLOATS).asFloatBuffer().slice(5, 1000);
        }
        churn();
        same(view.get(999), 3f);
    }

    public static void aLentBufferLivesAsLongAsAnyView() throws Exception {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4 * MIB_OF_FLOATS).order(ByteOrder.nativeOrder()).putFloat(4, 7);
        WeakReference<ByteBuffer> lent = new WeakReference<>(buffer);
        Tensor view;
        try (Scope scope = Scope.open()) {
            view = scope.keep(Tensor.of(buffer, DType.FLOAT32).get("1:2"));
        }
        buffer = null;
        churn();
        same(view.floatValue(), 7f);
        view.close();
        churn();
        System.gc();
        same(lent.get(), null);
    }

    public static void threadsShareTensorsAndCloseThemUnderEachOther() throws Exception {
        AtomicReference<Tensor> shared = new AtomicReference<>(Tensor.arange(0, 100));
        ExecutorService pool = Executors.newFixedThreadPool(6);
        List<Future<Integer>> counts = new ArrayList<>();
        for (int t = 0; t < 6; t++) {
            long factor = t;
            counts.add(pool.submit(() -> {
                int answered = 0;
                for (int i = 0; i < 200; i++) {
                    try (Scope scope = Scope.open()) {
                        shared.getAndSet(scope.keep(Tensor.arange(0, 100))).close();
                        same(shared.get().mul(factor).sum().longValue(), 4950 * factor);
                        answered++;
                    } catch (EagerOpsException e) {
                        same(e.getMessage().contains("closed"), true);
                    }
                }
                return answered;
            }));
        }
        for (Future<Integer> count : counts) {
            same(count.get() > 0, true);
        }
        pool.shutdown();
    }
}
