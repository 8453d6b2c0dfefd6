import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;

/** Shows all that a launcher gives it. Its main thread fails, and another outlives that. */
public class Echo {
    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        String typed = new BufferedReader(new InputStreamReader(System.in)).readLine();
        String assertions = String.valueOf(Echo.class.desiredAssertionStatus());
        System.out.println(String.join(" ", Arrays.toString(args), typed, System.getProperty("greeting"), assertions, main.getName()));
        System.out.println(depth(100_000));
        new Thread(() -> {
            try {
                main.join();
                Thread.sleep(50);
                System.out.println("after main");
            } catch (InterruptedException e) {
                e.printStackTrace();
            }
        }).start();
        throw new IllegalStateException("on purpose");
    }

    /** Too deep for the default stack. */
    static int depth(int left) {
        return left == 0 ? 0 : 1 + depth(left - 1);
    }
}
