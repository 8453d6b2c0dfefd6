import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Callable;

/** Lets Python take turns with this process. For "NAME COUNT" it prints the seconds, and for "NAME" the result. */
final class Turns {
    static Object result;

    static void serve(Map<String, Callable<?>> contenders) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split(" ");
            Callable<?> contender = contenders.get(words[0]);
            if (words.length == 1) {
                System.out.println(Arrays.deepToString(new Object[] {contender.call()}));
                continue;
            }
            long count = Long.parseLong(words[1]), start = System.nanoTime();
            for (long i = 0; i < count; i++) {
                result = contender.call();
            }
            System.out.println((System.nanoTime() - start) / 1e9);
        }
    }
}
