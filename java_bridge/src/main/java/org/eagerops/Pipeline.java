package org.eagerops;

import static org.eagerops.Require.noNulls;
import static org.eagerops.Require.nonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Generates tokens with an exported encoder and decoder, or a decoder alone. Threads may share one.
 *
 * <p>Options have the names and meanings of transformers' {@code generate}; an unknown one is an error. A value
 * is a number, a boolean, a string, an array, a list or a map, or for {@code assistant_model} another pipeline.
 * A value of null is Python's {@code None}.
 *
 * <pre>{@code
 * Pipeline t5 = Pipeline.load(Path.of("t5-small"));
 * Tensor ids = t5.generate(Map.of("input_ids", prompt), Map.of("max_new_tokens", 48, "num_beams", 4));
 * }</pre>
 */
public final class Pipeline extends Resource {
    /**
     * Tokens with their scores.
     *
     * @param sequences the tokens, [rows, length]
     * @param sequencesScores with beams, each row's log-probability over its length penalty; else null
     * @param scores with the option {@code output_scores}, each step's logits after the rules; else empty
     */
    public record Generated(Tensor sequences, Tensor sequencesScores, List<Tensor> scores) {}

    /**
     * A stretch of speech.
     *
     * @param start when it begins, in seconds from the start of the audio
     * @param end when it ends
     * @param tokens its tokens, timestamps included
     */
    public record Segment(double start, double end, long[] tokens) {}

    private Pipeline(Handle handle) {
        super(handle, Model.NOMINAL_BYTES);
    }

    /**
     * Loads an exported folder onto the device of the current {@link Scope}, or else the CPU.
     *
     * @param folder the folder that has the models, itself or in its subfolder {@code onnx}
     * @return the pipeline
     * @throws InvalidArgumentException if the folder has no decoder
     */
    public static Pipeline load(Path folder) {
        return load(folder, null, null);
    }

    /**
     * Loads an exported folder onto a device.
     *
     * @param folder the folder that has the models
     * @param device where it is to run, or null for the device of the current {@link Scope}
     * @return the pipeline
     * @throws InvalidArgumentException if the folder has no decoder
     */
    public static Pipeline load(Path folder, Device device) {
        return load(folder, device, null);
    }

    /**
     * Loads a variant of a folder's files.
     *
     * @param folder the folder that has the models
     * @param device where it is to run, or null for the device of the current {@link Scope}
     * @param variant the end of the files' names, such as "quantized", or null for the plain files
     * @return the pipeline
     * @throws InvalidArgumentException if the folder has no such files
     */
    public static Pipeline load(Path folder, Device device, String variant) {
        return load(folder, device, variant, Map.of());
    }

    /**
     * Loads a folder whose files need a choice, or have names of their own.
     *
     * @param folder the folder that has the models
     * @param device where it is to run, or null for the device of the current {@link Scope}
     * @param variant the end of the files' names, or null for the plain files
     * @param options {@code merged} false chooses a pair of decoders over a merged one, and {@code names} is as
     *     for {@link Decoder#of(Model, Model, Map, Map)}
     * @return the pipeline
     * @throws InvalidArgumentException if the folder has no such files, or an option is unknown
     */
    public static Pipeline load(Path folder, Device device, String variant, Map<String, ?> options) {
        return new Pipeline(Bridge.call("load_pipeline", nonNull(folder, "folder"), device, variant, nonNull(options, "options")));
    }

    /**
     * Makes a pipeline from models that are loaded already.
     *
     * @param decoder a merged decoder, a decoder alone, or the first step's half of a pair
     * @param parts the models {@code with_past}, {@code encoder} and {@code embed_tokens}, if there are such, and
     *     the maps {@code defaults} of options, {@code names} as for {@link Decoder#of(Model, Model, Map, Map)}, and
     *     {@code config} with the entries of config.json
     * @return the pipeline, which keeps the models even if they are closed
     * @throws InvalidArgumentException if the models do not fit together, or a part is unknown
     */
    public static Pipeline of(Model decoder, Map<String, ?> parts) {
        return new Pipeline(Bridge.call("make_pipeline", nonNull(decoder, "decoder"), noNulls(parts, "parts")));
    }

    /**
     * Generates tokens.
     *
     * @param inputs the models' inputs by name, such as {@code input_ids} and {@code attention_mask}
     * @param options the options of generation
     * @return the tokens, [batch * num_return_sequences, length], starting with the decoder's prompt
     * @throws InvalidArgumentException if an input or an option is unknown or bad
     * @throws UnsupportedException if an option of transformers is not supported
     */
    public Tensor generate(Map<String, Tensor> inputs, Map<String, ?> options) {
        return Bridge.call("generate", this, noNulls(inputs, "inputs"), nonNull(options, "options"));
    }

    /**
     * Like {@link #generate}, with scores.
     *
     * @param inputs the models' inputs by name
     * @param options the options of generation
     * @return the tokens and their scores
     * @throws InvalidArgumentException if an input or an option is unknown or bad
     */
    public Generated generateWithScores(Map<String, Tensor> inputs, Map<String, ?> options) {
        return withScores(this, inputs, options);
    }

    /**
     * Transcribes audio of any length with Whisper, and times what was said.
     *
     * @param inputs {@code input_features}, and for a batch of long audio {@code attention_mask}
     * @param options the options of generation, such as {@code language} and {@code task}
     * @return the segments of each row, in order
     * @throws InvalidArgumentException if an input or an option is unknown or bad
     * @throws UnsupportedException if the model is not a Whisper
     */
    public List<List<Segment>> generateSegments(Map<String, Tensor> inputs, Map<String, ?> options) {
        List<List<Map<String, ?>>> rows = Bridge.call("generate_segments", this, noNulls(inputs, "inputs"), nonNull(options, "options"));
        return rows.stream().map(row -> row.stream().map(Pipeline::segment).toList()).toList();
    }

    /**
     * Like {@link #generate}, but gives each step's tokens as soon as they are chosen.
     *
     * @param inputs the models' inputs by name
     * @param options the options of generation
     * @return the steps; closing them frees their cache
     * @throws InvalidArgumentException if an input or an option is unknown or bad
     * @throws UnsupportedException with beams, which settle on no token before their end
     */
    public TokenStream stream(Map<String, Tensor> inputs, Map<String, ?> options) {
        return new TokenStream(Bridge.call("stream", this, noNulls(inputs, "inputs"), nonNull(options, "options")));
    }

    /**
     * Replies to a conversation. The pipeline keeps this turn's cache for the next, unless {@code cache_prompt}
     * is false.
     *
     * @param messages the conversation, such as {@code List.of(Map.of("role", "user", "content", "Hi"))}
     * @param options the options of generation, such as {@code stop_strings} and {@code json_schema}, and
     *     {@code tools}, {@code chat_template} and {@code chat_template_kwargs} for the template
     * @return the reply, without its stop string
     * @throws InvalidArgumentException if a message or an option is bad, or the reply ends before it meets
     *     {@code json_schema}
     * @throws UnsupportedException if the model has no chat template
     * @throws SetupException if the {@code text} extra is not installed
     */
    public String chat(List<? extends Map<String, ?>> messages, Map<String, ?> options) {
        return converse(this, "chat", messages, options);
    }

    /**
     * Like {@link #chat}, but gives the reply in pieces as it is written.
     *
     * @param messages the conversation
     * @param options the options of generation and of the template
     * @return the pieces; closing them ends the work
     * @throws InvalidArgumentException if a message or an option is bad
     * @throws UnsupportedException if the model has no chat template, or with beams
     */
    public TextStream streamChat(List<? extends Map<String, ?>> messages, Map<String, ?> options) {
        return new TextStream(converse(this, "stream_chat", messages, options));
    }

    /**
     * Writes {@link #generate} with these options as one ONNX model, which ONNX Runtime alone can run. The model
     * takes the prompt, then the int64 scalars {@code max_new_tokens} and, if it samples, {@code seed}. Its output
     * is {@code sequences}. ONNX Runtime's Java API refuses a value for an input that has a default.
     *
     * @param file where to write it
     * @param options the options of generation, among which {@code max_new_tokens} and {@code seed} become the
     *     defaults of their inputs; also {@code opset}, {@code verify} false to skip the trial run of the file, and
     *     any model input as an example to trace on
     * @throws InvalidArgumentException if an option is unknown or bad
     * @throws UnsupportedException if an option cannot be exported, as those that read text cannot
     */
    public void export(Path file, Map<String, ?> options) {
        Bridge.call("export_pipeline", this, nonNull(file, "file"), nonNull(options, "options"));
    }

    /**
     * Runs the encoder, if there is one, for a loop of your own.
     *
     * @param inputs the encoder's inputs, and those that every step of the decoder takes
     * @return a decoder that has been fed no token yet
     * @throws InvalidArgumentException if an input is unknown or bad
     */
    public Decoder start(Map<String, Tensor> inputs) {
        return new Decoder(Bridge.call("call_method", this, "start", noNulls(inputs, "inputs")));
    }

    /**
     * Gives the folder's tokenizer, which is read on first use. Closing the result leaves the pipeline its own.
     *
     * @return the tokenizer
     * @throws InvalidArgumentException if the folder has no tokenizer.json
     * @throws UnsupportedException if the pipeline has no folder, and was given no tokenizer
     * @throws SetupException if the {@code text} extra is not installed
     */
    public Tokenizer tokenizer() {
        return new Tokenizer(Bridge.call("attribute", this, "tokenizer"), 0);
    }

    /**
     * Makes chat, stop strings and JSON schemas use another tokenizer than the folder's.
     *
     * @param tokenizer the tokenizer, which the pipeline keeps even if this is closed
     */
    public void setTokenizer(Tokenizer tokenizer) {
        Bridge.call("set_attribute", this, "tokenizer", nonNull(tokenizer, "tokenizer"));
    }

    /** {@return the options that apply unless a call gives others} */
    public Map<String, Object> defaults() {
        return Bridge.call("attribute", this, "defaults");
    }

    /** {@return where it runs} */
    public Device device() {
        return Device.holding(this);
    }

    static Generated withScores(Resource generator, Map<String, Tensor> inputs, Map<String, ?> options) {
        Object[] parts = Bridge.call("generate_with_scores", generator, noNulls(inputs, "inputs"), nonNull(options, "options"));
        return new Generated((Tensor) parts[0], (Tensor) parts[1], Wire.cast(parts[2]));
    }

    static <T> T converse(Resource generator, String method, List<? extends Map<String, ?>> messages, Map<String, ?> options) {
        return Bridge.call("call_method", generator, method, nonNull(options, "options"), noNulls(messages, "messages"));
    }

    private static Segment segment(Map<String, ?> fields) {
        double start = ((Number) fields.get("start")).doubleValue(), end = ((Number) fields.get("end")).doubleValue();
        return new Segment(start, end, Tokenizer.tokens(Wire.cast(fields.get("tokens"))));
    }
}
