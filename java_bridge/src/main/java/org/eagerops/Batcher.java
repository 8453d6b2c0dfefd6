package org.eagerops;

import static org.eagerops.Require.noNulls;
import static org.eagerops.Require.nonNull;

import java.util.List;
import java.util.Map;

/**
 * Serves any number of threads from one running batch, which requests join and leave. Each request has its
 * own options and seed, and gets the tokens that the pipeline would give it.
 *
 * <p>Closing it refuses new requests. Those that were made before, and their streams, go on to their end.
 *
 * <pre>{@code
 * Batcher shared = Batcher.of(llm, 8);
 * String reply = shared.chat(messages, Map.of("max_new_tokens", 200));  // From any thread.
 * }</pre>
 */
public final class Batcher extends Resource {
    private Batcher(Handle handle) {
        super(handle, Model.NOMINAL_BYTES);
    }

    /**
     * Makes a batcher for which 256 requests may wait.
     *
     * @param pipeline the model, which the batcher keeps even if this is closed
     * @param maxRows how many rows may run at once
     * @return the batcher
     * @throws InvalidArgumentException if {@code maxRows} is less than 1
     */
    public static Batcher of(Pipeline pipeline, int maxRows) {
        return new Batcher(Bridge.call("generation.Batcher", nonNull(pipeline, "pipeline"), maxRows));
    }

    /**
     * Makes a batcher.
     *
     * @param pipeline the model, which the batcher keeps even if this is closed
     * @param maxRows how many rows may run at once
     * @param maxWaiting how many requests may wait for a row, in order of arrival
     * @return the batcher
     * @throws InvalidArgumentException if {@code maxRows} is less than 1, or {@code maxWaiting} is negative
     */
    public static Batcher of(Pipeline pipeline, int maxRows, int maxWaiting) {
        return new Batcher(Bridge.call("generation.Batcher:max_waiting", nonNull(pipeline, "pipeline"), maxRows, maxWaiting));
    }

    /**
     * As {@link Pipeline#generate}.
     *
     * @param inputs the models' inputs by name
     * @param options the options of generation
     * @return the tokens, [rows, length]
     * @throws QueueFullException if too many requests are waiting
     */
    public Tensor generate(Map<String, Tensor> inputs, Map<String, ?> options) {
        return Bridge.call("generate", this, noNulls(inputs, "inputs"), nonNull(options, "options"));
    }

    /**
     * As {@link Pipeline#generateWithScores}.
     *
     * @param inputs the models' inputs by name
     * @param options the options of generation
     * @return the tokens and their scores
     * @throws QueueFullException if too many requests are waiting
     */
    public Pipeline.Generated generateWithScores(Map<String, Tensor> inputs, Map<String, ?> options) {
        return Pipeline.withScores(this, inputs, options);
    }

    /**
     * As {@link Pipeline#stream}, but it runs some steps ahead of its reader.
     *
     * @param inputs the models' inputs by name
     * @param options the options of generation
     * @return the steps; closing them cancels the request
     * @throws QueueFullException if too many requests are waiting
     */
    public TokenStream stream(Map<String, Tensor> inputs, Map<String, ?> options) {
        return new TokenStream(Bridge.call("stream", this, noNulls(inputs, "inputs"), nonNull(options, "options")));
    }

    /**
     * As {@link Pipeline#chat}.
     *
     * @param messages the conversation
     * @param options the options of generation and of the template
     * @return the reply
     * @throws QueueFullException if too many requests are waiting
     */
    public String chat(List<? extends Map<String, ?>> messages, Map<String, ?> options) {
        return Pipeline.converse(this, "chat", messages, options);
    }

    /**
     * As {@link Pipeline#streamChat}, but it runs some steps ahead of its reader.
     *
     * @param messages the conversation
     * @param options the options of generation and of the template
     * @return the pieces of the reply; closing them cancels the request
     * @throws QueueFullException if too many requests are waiting
     */
    public TextStream streamChat(List<? extends Map<String, ?>> messages, Map<String, ?> options) {
        return new TextStream(Pipeline.converse(this, "stream_chat", messages, options));
    }
}
