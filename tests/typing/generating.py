"""The options and the results of generation."""

from typing import Any, assert_type

import numpy

import eagerops as eo
from eagerops import generation

t5 = generation.load("t5-small", "cpu", variant="quantized")
prompt = [t5.tokenizer.encode("Thanks.")]
messages = [{"role": "user", "content": "Hi"}]


def no_zero(input_ids: eo.Tensor, logits: eo.Tensor) -> eo.Tensor:
    return generation.suppress_tokens(logits, 0)


ids = t5.generate(prompt, num_beams=4, early_stopping="never", eos_token_id=[1, 2])
assert_type(ids, eo.Tensor)
assert_type(t5.tokenizer.decode(ids[0]), str)
t5.generate(input_ids=numpy.array(prompt), max_new_tokens=numpy.int64(3), top_k=None)
t5.generate(prompt, logits_processor=[no_zero], assistant_model=t5, bad_words_ids=[[1, 2]])
t5.generate(input_features=eo.zeros((1, 80, 3000)), language="de", temperature=(0.0, 0.2))
t5.generate(prompt, num_beams="two")  # wrong
t5.generate(prompt, num_beam=2)  # wrong
t5.generate(prompt, max_new_tokens=2.5)  # wrong
t5.generate(prompt, task="summarize")  # wrong
t5.generate(prompt, logits_processor=[len])  # wrong
t5.generate(prompt, tools=[])  # wrong
t5.generate({"input_ids": prompt})  # wrong
_ = t5.generate(prompt).sequences  # wrong

creative: generation.GenerateOptions = {"do_sample": True, "top_p": 0.9}
t5.generate(prompt, **creative).tolist()
unusual_inputs: dict[str, Any] = {"speaker": [[3]]}
t5.generate(prompt, **unusual_inputs)
misspelt: generation.GenerateOptions = {"do_smaple": True}  # wrong

found = t5.generate(prompt, num_beams=2, return_dict_in_generate=True)
assert_type(found, generation.Generated)
assert_type(found["sequences"], eo.Tensor)
found.sequences_scores[0].item()
found["sequence"]  # wrong
_ = found.sequences_scores.shpae  # wrong
for segment in t5.generate(prompt, return_segments=True).segments[0]:
    t5.tokenizer.decode(segment["tokens"])
    segment["text"]  # wrong

for tokens in t5.stream(prompt, do_sample=True, seed=1):
    assert_type(tokens, eo.Tensor)
t5.stream(prompt, return_dict_in_generate=True)  # wrong

assert_type(t5.chat(messages, stop_strings="\n", json_schema={"type": "object"}), str)
"".join(t5.stream_chat(messages, chat_template_kwargs={"enable_thinking": False}))
t5.chat("Hi")  # wrong
t5.chat(messages, max_tokens=5)  # wrong
assert_type(t5.tokenizer.apply_chat_template(messages), list[int])
assert_type(t5.tokenizer.apply_chat_template(messages, tokenize=False, tools=[]), str)

t5.export("t5.onnx", num_beams=4, opset=21, language="de")
t5.export("t5.onnx", num_beams="two")  # wrong
t5.export("t5.onnx", stop_strings="\n")  # wrong

with generation.Batcher(t5, max_rows=4) as shared:
    assert_type(shared.generate(prompt, seed=1), eo.Tensor)
    assert_type(shared.generate(prompt, return_dict_in_generate=True), generation.Generated)
    shared.generate(prompt, num_beams="two")  # wrong
    shared.stream(prompt, sed=1)  # wrong
    shared.chat(messages, temperature="hot")  # wrong
    shared.stream_chat(messages, stop="\n")  # wrong

decoder = t5.start(input_ids=prompt)
logits = generation.top_k(decoder.step([[0]])[:, -1], 5)
decoder.reorder(generation.sample(logits, numpy.random.default_rng(0), top_p=0.9))
decoder.step(None)  # wrong
generation.top_k(logits, 0.5)  # wrong
