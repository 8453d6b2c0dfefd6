"""Small models of transformers with random weights, in layouts whose real models are large.

tools/export_models.py runs this with the builder's Python: `python -m tools.random_models FOLDER`.
"""

import runpy
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import tokenizers
import torch
import transformers
from onnx import TensorProto, helper, numpy_helper

# The builder takes any layer that is as wide as the vocabulary for the last one.
VOCABULARY, WIDTH, IMAGE_TOKEN = 125, 64, 124
_TEXT = {
    "vocab_size": VOCABULARY,
    "hidden_size": WIDTH,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "max_position_embeddings": 512,
    "pad_token_id": 0,
    "eos_token_id": 1,
    "bos_token_id": 2,
    "tie_word_embeddings": False,
}
_VISION = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}


def models() -> dict[str, transformers.PreTrainedModel]:
    """The same weights on any machine."""
    t = transformers
    linear = {"linear_num_key_heads": 2, "linear_num_value_heads": 4}
    linear |= {"linear_key_head_dim": 16, "linear_value_head_dim": 16}
    rope = {"rope_type": "default", "rope_theta": 1e4, "partial_rotary_factor": 1.0}
    rope |= {"mrope_section": [4, 2, 2], "mrope_interleaved": True}
    made = {
        # Convolutions with a state, between layers of attention.
        "lfm2": t.Lfm2ForCausalLM(t.Lfm2Config(**_TEXT, layer_types=["conv", "full_attention"])),
        # A cache that is a sliding window, and logits that are capped.
        "gemma2": t.Gemma2ForCausalLM(
            t.Gemma2Config(
                **_TEXT, sliding_window=8, query_pre_attn_scalar=16, attn_implementation="eager"
            )
        ),
        # Recurrent states, and positions with three axes.
        "qwen3.5": t.Qwen3_5ForConditionalGeneration(
            t.Qwen3_5Config(
                text_config={
                    **_TEXT,
                    **linear,
                    "rope_parameters": rope,
                    "layer_types": ["linear_attention", "full_attention"],
                },
                vision_config={**_VISION, "depth": 1, "num_heads": 2, "out_hidden_size": WIDTH},
            )
        ),
        # Images, whose features stand in for tokens.
        "llava": t.LlavaForConditionalGeneration(
            t.LlavaConfig(
                text_config=t.LlamaConfig(**_TEXT),
                vision_config=t.CLIPVisionConfig(
                    **_VISION, num_hidden_layers=2, image_size=8, patch_size=4
                ),
                image_token_index=IMAGE_TOKEN,
            )
        ),
    }
    for model in made.values():
        random = np.random.default_rng(0)
        for _, weight in sorted(model.named_parameters()):
            weight.data = torch.tensor(random.normal(0, 0.3, weight.shape), dtype=torch.float32)
        model.eval()
    return made


def build(model: transformers.PreTrainedModel, folder: Path, *options: str) -> None:
    """By onnxruntime-genai's builder, in this process, since importing PyTorch is slow."""
    with tempfile.TemporaryDirectory() as source:
        model.save_pretrained(source)
        words = tokenizers.models.WordLevel({str(x): x for x in range(VOCABULARY)}, unk_token="0")
        tokenizer = tokenizers.Tokenizer(words)
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(source)
        arguments = ["-i", source, "-o", str(folder), "-c", source, "-p", "fp32", "-e", "cpu"]
        arguments += ["--extra_options", "hf_token=false", *options]
        with mock.patch.object(sys, "argv", ["builder", *arguments]):
            runpy.run_module("onnxruntime_genai.models.builder", run_name="__main__")


def write_like_transformers_js(model: transformers.PreTrainedModel, folder: Path) -> None:
    """An embedding model, and a decoder that takes inputs_embeds and num_logits_to_keep."""
    text = transformers.LlamaForCausalLM(model.config.text_config)
    text.model, text.lm_head = model.model.language_model, model.lm_head
    with tempfile.TemporaryDirectory() as built:
        build(text, Path(built), "exclude_embeds=true")
        decoder = onnx.load(Path(built, "model.onnx"))
    graph, kept = decoder.graph, "num_logits_to_keep"
    head = graph.node.pop()
    graph.node.extend(
        [
            helper.make_node("Constant", [], ["one"], value_ints=[1]),
            helper.make_node("Constant", [], ["end"], value_ints=[2**62]),
            helper.make_node("Reshape", [kept, "one"], ["count"]),
            helper.make_node("Neg", ["count"], ["start"]),
            helper.make_node("Slice", [head.input[0], "start", "end", "one"], ["last"]),
            helper.make_node("MatMul", ["last", head.input[1]], ["logits"]),
        ]
    )
    graph.input.append(helper.make_tensor_value_info(kept, TensorProto.INT64, []))
    graph.output[0].type.tensor_type.shape.dim[1].dim_param = kept
    table = model.get_input_embeddings().weight.detach().numpy()
    lookup = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["inputs_embeds"])],
        "embed_tokens",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "length"])],
        [helper.make_tensor_value_info("inputs_embeds", TensorProto.FLOAT, [None, None, WIDTH])],
        [numpy_helper.from_array(table, "table")],
    )
    embedding = helper.make_model(
        lookup, ir_version=10, opset_imports=[helper.make_opsetid("", 18)]
    )
    model.config.save_pretrained(folder)
    (folder / "onnx").mkdir()
    onnx.save(decoder, folder / "onnx" / "decoder_model_merged.onnx")
    onnx.save(embedding, folder / "onnx" / "embed_tokens.onnx")


def main() -> None:
    for name, model in models().items():
        folder = Path(sys.argv[1], name)
        if name == "llava":
            write_like_transformers_js(model, folder)
        else:
            build(model, folder, "exclude_embeds=false")


if __name__ == "__main__":
    main()
