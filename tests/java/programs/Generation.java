import java.lang.reflect.Method;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;
import org.eagerops.*;

/** Prints each result beside the Python expression that it must equal. test_generation.py compares them. */
public class Generation extends Check {
    static final Pipeline chat = Scope.detach(Pipeline.load(model("chat")));
    static final Pipeline llama = Scope.detach(Pipeline.load(model("llama")));
    static final Map<String, Tensor> prompt = Map.of("input_ids", Scope.detach(Tensor.of(longs(5, 7, 5, 7, 5), 1, 5)));
    static final List<Map<String, String>> messages = List.of(Map.of("role", "user", "content", "hello é 😀 <|end|>"));
    static final Map<String, Object> FEW = Map.of("max_new_tokens", 12);

    static void is(String python, Object actual) {
        System.out.println("value\t" + python + "\t" + json(actual));
    }

    static String json(Object value) {
        if (value instanceof String text) {
            return text.chars().mapToObj(unit -> String.format("\\u%04x", unit)).collect(Collectors.joining("", "\"", "\""));
        } else if (value instanceof Iterable<?> items) {
            return StreamSupport.stream(items.spliterator(), false).map(Generation::json).toList().toString();
        } else if (value instanceof Tensor x) {
            return x.ndim() == 0 ? "" + x.longValue() : json(LongStream.range(0, x.shape(0)).mapToObj(x::get).toList());
        }
        return value instanceof long[] tokens ? Arrays.toString(tokens) : value.toString();
    }

    /** How many objects of this class Python has. */
    static long alive(String name) throws Exception {
        Method call = Class.forName("org.eagerops.Bridge").getDeclaredMethod("call", String.class, Object[].class);
        call.setAccessible(true);
        return (Long) call.invoke(null, "alive", new Object[] {name});
    }

    public static void tokenizer() {
        Tokenizer words = Tokenizer.load(model("unigram"));
        is("words.encode('hello </s>')", words.encode("hello </s>"));
        is("words.encode('hello', add_special_tokens=False)", words.encode("hello", Map.of("add_special_tokens", false)));
        is("words.encode('</s>', split_special_tokens=True)", words.encode("</s>", Map.of("split_special_tokens", true)));
        long[] ids = chat.tokenizer().encode("é 😀<|end|>");
        same(chat.tokenizer().decode(ids), "é 😀");
        chat.tokenizer().close();
        same(chat.tokenizer().decode(Tensor.of(ids)), "é 😀");
        same(chat.tokenizer().decode(ids, Map.of("skip_special_tokens", false)), "é 😀<|end|>");
        is("words.apply_chat_template(messages, add_generation_prompt=True)", words.applyChatTemplate(messages, Map.of("add_generation_prompt", true)));
        is("words.apply_chat_template(messages, tokenize=False)", words.renderChatTemplate(messages, Map.of()));
        fails("renderChatTemplate", () -> words.applyChatTemplate(messages, Map.of("tokenize", false)));
        fails("add_special", () -> words.encode("a", Map.of("add_special", true)));
        fails("tokenizer.json", () -> Tokenizer.load(model("llama")));
    }

    public static void chatting() {
        String reply = chat.chat(messages, FEW);
        is("chat.chat(messages, max_new_tokens=12)", reply);
        is("[*chat.stream_chat(messages, max_new_tokens=12)]", chat.streamChat(messages, FEW));
        String stop = reply.substring(reply.length() - 1);
        same(chat.chat(messages, Map.of("max_new_tokens", 12, "stop_strings", List.of(stop))), reply.substring(0, reply.indexOf(stop)));
        String answer = chat.chat(messages, Map.of("json_schema", Map.of("enum", List.of("yes", "no"))));
        same(Set.of("\"yes\"", "\"no\"").contains(answer), true);
        same(chat.chat(messages, Map.of("json_schema", "{\"enum\": [\"yes\", \"no\"]}")), answer);
        fails("there are no messages", () -> chat.chat(List.of(), FEW));
        fails("beams", () -> chat.streamChat(messages, Map.of("num_beams", 2)));
    }

    public static void pipelinesFromParts() {
        Pipeline parts = Pipeline.of(Model.load(model("chat/model.onnx")), Map.of("defaults", chat.defaults()));
        fails("no folder", parts::tokenizer);
        parts.setTokenizer(chat.tokenizer());
        same(parts.chat(messages, FEW), chat.chat(messages, FEW));
        Pipeline pair = Pipeline.of(Model.load(model("t5/decoder_model.onnx")), Map.of(
                "with_past", Model.load(model("t5/decoder_with_past_model.onnx")),
                "encoder", Model.load(model("t5/encoder_model.onnx")),
                "defaults", Pipeline.load(model("t5"), null, null, Map.of("merged", false)).defaults()));
        is("t5.generate(prompt, max_new_tokens=12).tolist()", pair.generate(prompt, FEW));
        fails("decoder_model_merged", () -> Pipeline.load(model("t5"), null, null, Map.of("merged", true)));
    }

    public static void speculation() {
        long[] plain = llama.generate(prompt, FEW).toLongArray();
        same(llama.generate(prompt, Map.of("max_new_tokens", 12, "prompt_lookup_num_tokens", 3)).toLongArray(), plain);
        same(llama.generate(prompt, Map.of("max_new_tokens", 12, "assistant_model", Pipeline.load(model("llama")))).toLongArray(), plain);
        fails("must be a Pipeline", () -> llama.generate(prompt, Map.of("assistant_model", "llama")));
    }

    public static void whisper() {
        Pipeline whisper = Pipeline.load(model("whisper"));
        Map<String, Tensor> audio = Map.of("input_features", Tensor.arange(0, 400).cast(DType.FLOAT32).sin().reshape(1, 4, 100));
        is("whisper.generate(audio, language='de', task='translate').tolist()", whisper.generate(audio, Map.of("language", "de", "task", "translate")));
        is("whisper.generate(audio, temperature=(0, 0.5), logprob_threshold=-99).tolist()",
                whisper.generate(audio, Map.of("temperature", List.of(0, 0.5), "logprob_threshold", -99)));
        is("[[x['start'], x['end'], x['tokens']] for x in whisper.generate(audio, return_segments=True).segments[0]]",
                whisper.generateSegments(audio, Map.of()).get(0).stream().map(x -> List.of(x.start(), x.end(), x.tokens())).toList());
        fails("call generateSegments", () -> whisper.generate(audio, Map.of("return_segments", true)));
        fails("only Whisper", () -> llama.generateSegments(prompt, Map.of()));
    }

    public static void export() {
        Pipeline.load(model("t5")).export(model("t5 beams.onnx"), Map.of("num_beams", 2, "max_new_tokens", 6));
        fails("stop_strings", () -> chat.export(model("never.onnx"), Map.of("stop_strings", "a")));
    }

    public static void truncation() {
        Decoder decoder = llama.start(Map.of());
        Tensor ids = prompt.get("input_ids");
        Tensor last = decoder.step(ids, null, 1);
        same(last.shape(1), 1L);
        decoder.truncate(Tensor.scalar(4L));
        decoder.truncate(3);
        same(decoder.lengths().toLongArray(), longs(3));
        same(decoder.step(ids.get(":, 3:")).get(":, -1:").sub(last).abs().max().floatValue() < 1e-4, true);
        decoder.reorder(Tensor.of(longs(0, 0)));
        same(decoder.lengths().toLongArray(), longs(5, 5));
        fails("cannot truncate 5 tokens to 6", () -> decoder.truncate(6));
    }

    public static void batching() throws Exception {
        Batcher shared = Batcher.of(chat, 2);
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<Map<String, ?>> options = IntStream.range(0, 4).<Map<String, ?>>mapToObj(seed -> Map.of("max_new_tokens", 12, "do_sample", true, "seed", seed)).toList();
        List<Future<String>> replies = options.stream().map(each -> threads.submit(() -> shared.chat(messages, each))).toList();
        for (int seed = 0; seed < 4; seed++) {
            is("chat.chat(messages, max_new_tokens=12, do_sample=True, seed=" + seed + ")", replies.get(seed).get());
        }
        threads.shutdown();
        is("chat.generate(prompt, max_new_tokens=12).tolist()", shared.generate(prompt, FEW));
        same(shared.generateWithScores(prompt, Map.of("max_new_tokens", 3, "output_scores", true)).scores().size(), 3);
        TokenStream tokens = shared.stream(prompt, FEW);
        TextStream text = shared.streamChat(messages, FEW);
        shared.close();
        is("[x.tolist() for x in chat.stream(prompt, max_new_tokens=12)]", tokens);
        is("[*chat.stream_chat(messages, max_new_tokens=12)]", text);
        fails("this Batcher was closed", () -> shared.chat(messages, FEW));
        fails("max_rows", () -> Batcher.of(chat, 0));
    }

    public static void aFullQueueIsToldApart() {
        Batcher shared = Batcher.of(chat, 1, 0);
        // A request that nobody reads gives its row up after some steps, so one try may not be enough.
        try {
            for (int tries = 0; tries < 100; tries++) {
                shared.stream(prompt, Map.of("min_new_tokens", 500, "max_new_tokens", 500));
            }
            throw new AssertionError("the batcher took every request");
        } catch (QueueFullException e) {
            same(e.getMessage().contains("try again later"), true);
        }
    }

    public static void closingAStreamFreesItsWork() throws Exception {
        Map<String, Object> many = Map.of("min_new_tokens", 500, "max_new_tokens", 500);
        Batcher shared = Batcher.of(chat, 2);
        closingFrees("Reply", () -> chat.streamChat(messages, many));
        closingFrees("_Reader", () -> shared.stream(prompt, many));
        closingFrees("_Reader", () -> shared.streamChat(messages, many));
    }

    /** It has this name to run before any batcher's thread does, whose decoders would be counted. */
    public static void aClosedStreamHasNoDecoder() throws Exception {
        closingFrees("Decoder", () -> llama.stream(prompt, FEW));
    }

    static <S extends Resource & Iterable<?>> void closingFrees(String name, Callable<S> open) throws Exception {
        long before = alive(name);
        S stream = open.call();
        stream.iterator().next();
        same(alive(name) > before, true);
        stream.close();
        same(alive(name), before);
        fails("was closed", () -> stream.iterator().next());
    }

    public static void profiling() throws Exception {
        Tensor x = Tensor.ones(DType.FLOAT32, 2, 2);
        Profile profile = Profile.start();
        x.matmul(x).matmul(x);
        CompletableFuture.runAsync(() -> x.matmul(x).close()).thenRunAsync(profile::stop).get();
        profile.stop();
        x.matmul(x);
        Profile.Row row = profile.rows().get(0);
        same(List.of(profile.rows().size(), row.name(), row.device(), row.calls(), row.seconds() > 0), List.of(1, "matmul", "cpu", 3L, true));
        same(profile.toString().lines().map(line -> line.split(" ")[0]).toList(), List.of("name", "matmul"));
        profile.save(model("a trace.json"));
        profile.close();
        Profile.start().close();
        same(alive("Profile"), 0L);
    }
}
