package org.eagerops;

import java.util.Map;

/**
 * One batch of sequences being decoded: feed it tokens, and it gives logits. It keeps the cache, the
 * mask and the positions, on the models' device, and leaves the loop to you. One thread may use it at
 * a time. {@link Pipeline#start} makes one too.
 */
public final class Decoder extends Resource {
    Decoder(Handle handle) {
        super(handle, Model.NOMINAL_BYTES);
    }

    /**
     * From a merged decoder, or a decoder alone.
     *
     * @param inputs fed to every step that takes them, such as {@code encoder_hidden_states}
     */
    public static Decoder of(Model model, Map<String, Tensor> inputs) {
        return of(model, null, inputs, Map.of());
    }

    /** From the model for the first step, and the one for later steps. */
    public static Decoder of(Model model, Model withPast, Map<String, Tensor> inputs) {
        return of(model, withPast, inputs, Map.of());
    }

    /**
     * From models whose inputs and outputs have names of their own.
     *
     * @param withPast null if {@code model} serves every step
     * @param names from the models' names to the conventional ones, such as "tokens" to "input_ids"
     */
    public static Decoder of(Model model, Model withPast, Map<String, Tensor> inputs, Map<String, String> names) {
        return new Decoder(Bridge.call("make_decoder", model, withPast, inputs, names));
    }

    /** Feeds new tokens, [batch, length], and gives their logits, [batch, length, vocabulary]. */
    public Tensor step(Tensor inputIds) {
        return step(inputIds, null);
    }

    /** Feeds new tokens with a mask that covers them alone, and is 0 where they are padding. */
    public Tensor step(Tensor inputIds, Tensor attentionMask) {
        return Bridge.call("generation.Decoder.step", this, inputIds, attentionMask);
    }

    /** Continues with these rows, in this order. A row may be repeated, or left out. */
    public void reorder(long... rows) {
        Bridge.call("generation.Decoder.reorder", this, rows);
    }

    /** How many tokens each row has been fed, padding included. */
    public long length() {
        return Bridge.<Long>call("attribute", this, "length");
    }

    /** The keys and values so far, by the conventional name of their input. */
    public Map<String, Tensor> cache() {
        return Bridge.call("attribute", this, "cache");
    }
}
