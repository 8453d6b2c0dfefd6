package org.eagerops;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Generates tokens with an exported encoder and decoder, or a decoder alone. Threads may share one.
 * Options have the names and meanings of transformers' {@code generate}; an unknown one is an error.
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

    private Pipeline(Handle handle) {
        super(handle, Model.NOMINAL_BYTES);
    }

    /** Loads an exported folder onto the device of the current {@link Scope}, or else the CPU. */
    public static Pipeline load(Path folder) {
        return load(folder, null, null);
    }

    /** Loads an exported folder onto this device. */
    public static Pipeline load(Path folder, Device device) {
        return load(folder, device, null);
    }

    /** Loads a variant of the files, such as "quantized". */
    public static Pipeline load(Path folder, Device device, String variant) {
        return new Pipeline(Bridge.call("load_pipeline", folder, device, variant));
    }

    /** The tokens, [batch * num_return_sequences, length], starting with the decoder's prompt. */
    public Tensor generate(Map<String, Tensor> inputs, Map<String, ?> options) {
        return Bridge.call("generate", this, inputs, options);
    }

    /** Like {@link #generate}, with scores. */
    public Generated generateWithScores(Map<String, Tensor> inputs, Map<String, ?> options) {
        Object[] parts = Bridge.call("generate_with_scores", this, inputs, options);
        return new Generated((Tensor) parts[0], (Tensor) parts[1], Wire.cast(parts[2]));
    }

    /** Like {@link #generate}, but gives each step's tokens as soon as they are chosen. */
    public TokenStream stream(Map<String, Tensor> inputs, Map<String, ?> options) {
        return new TokenStream(Bridge.call("stream", this, inputs, options));
    }

    /** Runs the encoder, if there is one, and gives a decoder for a loop of your own. */
    public Decoder start(Map<String, Tensor> inputs) {
        return new Decoder(Bridge.call("start", this, inputs));
    }

    /** Where it runs. */
    public Device device() {
        return Device.holding(this);
    }
}
