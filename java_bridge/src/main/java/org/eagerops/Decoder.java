package org.eagerops;

import static org.eagerops.Require.noNulls;
import static org.eagerops.Require.nonNull;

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
     * Makes a decoder from one model.
     *
     * @param model a merged decoder, or a decoder alone
     * @param inputs fed to every step that takes them, such as {@code encoder_hidden_states}
     * @return a decoder that has been fed no token yet
     * @throws InvalidArgumentException if the model is not a decoder, or an input is unknown or missing
     */
    public static Decoder of(Model model, Map<String, Tensor> inputs) {
        return of(model, null, inputs, Map.of());
    }

    /**
     * Makes a decoder from a pair of models.
     *
     * @param model the model for the first step
     * @param withPast the model for later steps, or null if {@code model} serves every step
     * @param inputs fed to every step that takes them
     * @return a decoder that has been fed no token yet
     * @throws InvalidArgumentException if the models do not fit together, or an input is unknown or missing
     */
    public static Decoder of(Model model, Model withPast, Map<String, Tensor> inputs) {
        return of(model, withPast, inputs, Map.of());
    }

    /**
     * Makes a decoder from models whose inputs and outputs have names of their own.
     *
     * @param model the model for the first step
     * @param withPast the model for later steps, or null if {@code model} serves every step
     * @param inputs fed to every step that takes them
     * @param names from the models' names to the conventional ones, such as "tokens" to "input_ids"
     * @return a decoder that has been fed no token yet
     * @throws InvalidArgumentException if the models do not fit together, or an input is unknown or missing
     */
    public static Decoder of(Model model, Model withPast, Map<String, Tensor> inputs, Map<String, String> names) {
        return new Decoder(Bridge.call("make_decoder", nonNull(model, "model"), withPast, noNulls(inputs, "inputs"), noNulls(names, "names")));
    }

    /**
     * Feeds new tokens.
     *
     * @param inputIds the tokens, [batch, length]
     * @return their logits, [batch, length, vocabulary]
     * @throws InvalidArgumentException if the number of rows changes, or a token is not in the vocabulary
     */
    public Tensor step(Tensor inputIds) {
        return step(inputIds, null);
    }

    /**
     * Feeds new tokens, some of which are padding.
     *
     * @param inputIds the tokens, [batch, length]
     * @param attentionMask covers the new tokens alone, and is 0 where they are padding; or null if none is
     * @return their logits, [batch, length, vocabulary]
     * @throws InvalidArgumentException if the number of rows changes, or a token is not in the vocabulary
     */
    public Tensor step(Tensor inputIds, Tensor attentionMask) {
        return Bridge.call("generation.Decoder.step", this, nonNull(inputIds, "inputIds"), attentionMask);
    }

    /**
     * Feeds new tokens, and gives the logits of the last ones alone, which saves time and memory on a prompt.
     *
     * @param inputIds the tokens, [batch, length]
     * @param attentionMask covers the new tokens alone, and is 0 where they are padding; or null if none is
     * @param logitsToKeep how many of the last tokens to give logits for, or 0 for all
     * @return the logits, [batch, kept, vocabulary]
     * @throws InvalidArgumentException if the number of rows changes, or a token is not in the vocabulary
     */
    public Tensor step(Tensor inputIds, Tensor attentionMask, int logitsToKeep) {
        return Bridge.call("generation.Decoder.step:logits_to_keep", this, nonNull(inputIds, "inputIds"), attentionMask, logitsToKeep);
    }

    /**
     * Continues with other rows. A row may be repeated, or left out.
     *
     * @param rows the positions of the rows to continue with, in their new order
     * @throws InvalidArgumentException if there is no such row
     */
    public void reorder(long... rows) {
        Bridge.call("generation.Decoder.reorder", this, nonNull(rows, "rows"));
    }

    /**
     * Continues with other rows, which a computation chose.
     *
     * @param rows the positions of the rows to continue with, as a vector of integers
     * @throws InvalidArgumentException if there is no such row
     */
    public void reorder(Tensor rows) {
        Bridge.call("generation.Decoder.reorder", this, nonNull(rows, "rows"));
    }

    /**
     * Forgets the last tokens of each row.
     *
     * @param length how many tokens to keep, counted as {@link #length} counts them
     * @throws InvalidArgumentException if it is negative, or more than the decoder has
     * @throws UnsupportedException if the model has a state that cannot be taken back
     */
    public void truncate(long length) {
        Bridge.call("generation.Decoder.truncate", this, length);
    }

    /**
     * Forgets the last tokens of each row, by a length that a computation chose.
     *
     * @param length how many tokens to keep, as an integer with no axes
     * @throws InvalidArgumentException if it is negative, or more than the decoder has
     * @throws UnsupportedException if the model has a state that cannot be taken back
     */
    public void truncate(Tensor length) {
        Bridge.call("generation.Decoder.truncate", this, nonNull(length, "length"));
    }

    /** {@return how many tokens each row has been fed, padding included} */
    public long length() {
        return Bridge.<Long>call("attribute", this, "length");
    }

    /** {@return how many tokens each row has been fed, padding aside, as int64 [batch]} */
    public Tensor lengths() {
        return Bridge.call("attribute", this, "lengths");
    }

    /** {@return the keys and values so far, by the conventional name of their input} */
    public Map<String, Tensor> cache() {
        return Bridge.call("attribute", this, "cache");
    }
}
