import java.util.concurrent.CountDownLatch;
import org.eagerops.*;

/** Ends, in the way that its argument names, while other threads are running and compiling ops. */
public class Busy {
    public static void main(String[] args) throws Exception {
        Tensor x = Tensor.ones(DType.FLOAT32, 300, 300);
        CountDownLatch running = new CountDownLatch(4);
        for (int t = 0; t < 4; t++) {
            boolean compiles = t == 0;
            Thread thread = new Thread(() -> {
                for (int i = 0; ; i++) {
                    try (Scope scope = Scope.open()) {
                        Tensor y = compiles ? Op.create("Elu").attr("alpha", i).invoke(x).get(0) : x.matmul(x);
                    }
                    running.countDown();
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                Thread.sleep(100);
            } catch (InterruptedException e) {
                e.printStackTrace();
            }
            System.out.println("hook " + Tensor.arange(0, 4).sum().longValue());
        }));
        running.await();
        System.out.println("busy");
        switch (args[0]) {
            case "exit" -> System.exit(7);
            case "wait" -> Thread.sleep(Long.MAX_VALUE);
            default -> {}
        }
    }
}
