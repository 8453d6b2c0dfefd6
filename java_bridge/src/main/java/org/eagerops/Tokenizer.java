package org.eagerops;

import static org.eagerops.Require.noNulls;
import static org.eagerops.Require.nonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The tokenizer and the chat template in a model's folder. Threads may share one. It needs the {@code text}
 * extra of the Python package.
 *
 * <pre>{@code
 * long[] ids = llm.tokenizer().encode("Once upon a time");
 * Tensor tokens = llm.generate(Map.of("input_ids", Tensor.of(ids, 1, ids.length)), Map.of());
 * String story = llm.tokenizer().decode(tokens.get(0));
 * }</pre>
 */
public final class Tokenizer extends Resource {
    Tokenizer(Handle handle, long bytes) {
        super(handle, bytes);
    }

    /**
     * Reads a tokenizer.
     *
     * @param folder the folder that has tokenizer.json
     * @return the tokenizer
     * @throws InvalidArgumentException if that file is missing or malformed
     * @throws SetupException if the {@code text} extra is not installed
     */
    public static Tokenizer load(Path folder) {
        return new Tokenizer(Bridge.call("generation.Tokenizer", nonNull(folder, "folder")), Model.NOMINAL_BYTES);
    }

    /**
     * Turns text into tokens. The spelling of a special token gives that token.
     *
     * @param text the text
     * @return its tokens, with those that the model wants around it, such as T5's end token
     */
    public long[] encode(String text) {
        return encode(text, Map.of());
    }

    /**
     * Turns text into tokens.
     *
     * @param text the text
     * @param options {@code add_special_tokens} false leaves out the tokens around the text, and
     *     {@code split_special_tokens} true keeps the spelling of a special token as text, as text from other
     *     people needs
     * @return its tokens
     * @throws InvalidArgumentException if an option is unknown
     */
    public long[] encode(String text, Map<String, ?> options) {
        return tokens(Bridge.call("call_method", this, "encode", nonNull(options, "options"), nonNull(text, "text")));
    }

    /**
     * Turns tokens into text.
     *
     * @param ids the tokens
     * @return their text, without special tokens
     * @throws InvalidArgumentException if a token is negative
     */
    public String decode(long... ids) {
        return decode(ids, Map.of());
    }

    /**
     * Turns a row of tokens into text.
     *
     * @param ids the tokens, [length]
     * @return their text, without special tokens
     * @throws InvalidArgumentException if it is not one row of tokens
     */
    public String decode(Tensor ids) {
        return Bridge.call("generation.Tokenizer.decode", this, nonNull(ids, "ids"));
    }

    /**
     * Turns tokens into text.
     *
     * @param ids the tokens
     * @param options {@code skip_special_tokens} false spells out the special tokens too
     * @return their text
     * @throws InvalidArgumentException if a token is negative, or an option is unknown
     */
    public String decode(long[] ids, Map<String, ?> options) {
        return Bridge.call("call_method", this, "decode", nonNull(options, "options"), nonNull(ids, "ids"));
    }

    /**
     * Turns a conversation into the model's prompt. Only the template can write a special token: a spelling
     * in a message stays text.
     *
     * @param messages the conversation, as for {@link Pipeline#chat}
     * @param options {@code add_generation_prompt} true opens the assistant's turn, and {@code chat_template} is a
     *     template or the name of one in the folder; the others, such as {@code tools}, are the template's variables
     * @return the tokens of the prompt
     * @throws InvalidArgumentException if a message is malformed, or the template refuses the conversation
     * @throws UnsupportedException if the folder has no chat template
     */
    public long[] applyChatTemplate(List<? extends Map<String, ?>> messages, Map<String, ?> options) {
        return tokens(Bridge.call("chat_template", this, noNulls(messages, "messages"), nonNull(options, "options"), true));
    }

    /**
     * Like {@link #applyChatTemplate}, but gives text.
     *
     * @param messages the conversation
     * @param options the options and the variables of the template
     * @return the text of the prompt
     * @throws InvalidArgumentException if a message is malformed, or the template refuses the conversation
     * @throws UnsupportedException if the folder has no chat template
     */
    public String renderChatTemplate(List<? extends Map<String, ?>> messages, Map<String, ?> options) {
        return Bridge.call("chat_template", this, noNulls(messages, "messages"), nonNull(options, "options"), false);
    }

    /** Null for null. */
    static long[] tokens(List<Long> listed) {
        return listed == null ? null : listed.stream().mapToLong(Long::longValue).toArray();
    }
}
