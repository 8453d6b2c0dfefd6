"""The models in the peers' own formats. This runs in the peers' environment."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import ctranslate2
import gguf
import transformers

from tools.export_models import MODELS, SMOLLM2


def write_gguf(path: Path) -> None:
    """SmolLM2 in float32."""
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOLLM2, dtype="float32")
    config, writer = model.config, gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_theta)

    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOLLM2)
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(range(config.vocab_size)))
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(config.bos_token_id)
    writer.add_eos_token_id(config.eos_token_id)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        weight = parameter.detach().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbours, where transformers rotates a head's two halves.
            halves = weight.reshape(-1, 2, config.head_dim // 2, config.hidden_size)
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    path, *programs = map(Path, sys.argv[1:])
    path.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        made = Path(scratch, path.name)
        if path.suffix == ".gguf":
            write_gguf(full := Path(scratch, "float32.gguf"))
            # Every matrix in 4 bits, as in the int4 model that it is compared with.
            command = [programs[0] / "llama-quantize", "--pure", full, made, "Q4_0"]
            subprocess.run(command, check=True, capture_output=True)
        else:
            ctranslate2.converters.TransformersConverter(MODELS[path.name][0]).convert(str(made))
        made.rename(path)


if __name__ == "__main__":
    main()
