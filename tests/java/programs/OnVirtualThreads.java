import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.eagerops.*;

/** Serves short requests on virtual threads while endless ones are under way, and then interrupts those. */
public class OnVirtualThreads extends Check {
    public static void main(String[] args) throws Exception {
        // By reflection, since this is compiled for JDK 17.
        ExecutorService server = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Map<String, Runnable> endless = server.submit(InterruptChecks::endlessCalls).get();
        // That one is Java's own loop of short calls, and Java never takes a carrier from a running thread.
        endless.remove("an eager loop");
        List<CompletableFuture<Boolean>> outcomes = new ArrayList<>();
        for (Runnable call : endless.values()) {
            outcomes.add(new CompletableFuture<>());
            server.execute(InterruptChecks.reporting(call, outcomes.get(outcomes.size() - 1)));
        }
        Thread.sleep(300);

        List<Future<Float>> doubled = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            float value = i;
            doubled.add(server.submit(() -> {
                try (Scope scope = Scope.open()) {
                    return Tensor.scalar(value).mul(2).floatValue();
                }
            }));
        }
        for (int i = 0; i < doubled.size(); i++) {
            same(doubled.get(i).get(), 2f * i);
        }
        same(outcomes.stream().noneMatch(Future::isDone), true);

        server.shutdownNow();
        for (Future<Boolean> outcome : outcomes) {
            same(outcome.get(), true);
        }
        System.out.println("served");
    }
}
