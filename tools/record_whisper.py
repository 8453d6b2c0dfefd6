"""Record what transformers' Whisper generates, for the tests to compare with.

Run it from the repository's root with the exporter's Python, which tools/export_models.py makes:
`python -m tools.record_whisper`. Each row is generated alone, since that is what we promise.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

from tests.generation import speech, tiny_whisper

DATA = Path(__file__).parents[1] / "tests" / "data"
REPOSITORY = "openai/whisper-tiny"
TIMED = {"return_timestamps": True}
REMEMBERING = {**TIMED, "condition_on_prev_tokens": True}
SHORT, LONG = [40] * 6, [300, 41, 125, 17, 200]
VERY_LONG = [2600, 90]  # More text than a window is shown of what came before it.
HINT = [tiny_whisper.PREVIOUS, 5, 9, 2]

# Each case is the lengths of its rows, its options, and what it changes in the config.
TINY: dict[str, tuple[list[int], dict[str, Any], dict[str, Any]]] = {
    "detected": (SHORT, {}, {}),
    "less than a window": ([23] * 3, {}, {}),
    "a language's code": (SHORT, {"language": "de"}, {}),
    "a language's name": (SHORT, {"language": "French", "task": "translate"}, {}),
    "a language for each row": ([40] * 3, {"language": ["fr", "<|en|>", "german"]}, {}),
    "a task alone": (SHORT, {"task": "translate"}, {}),
    "language and task in the config": (SHORT, {}, {"language": "fr", "task": "translate"}),
    "overriding the config's language": (SHORT, {"language": "de"}, {"language": "fr"}),
    "no forced tokens": (SHORT, {}, {"forced_decoder_ids": None}),
    "a forced language": (SHORT, {}, {"forced_decoder_ids": [[1, 20], [2, 21], [3, 26]]}),
    "English alone": (
        SHORT,
        {},
        {"forced_decoder_ids": [[1, 26]], "is_multilingual": False, "lang_to_id": None},
    ),
    "a prompt as given": (SHORT, {"decoder_input_ids": [17, 19, 22]}, {}),
    "prompt_ids": (SHORT, {"prompt_ids": HINT}, {}),
    "beams": (SHORT, {"num_beams": 3, "max_new_tokens": 12}, {}),
    "one pass with timestamps": (SHORT, {**TIMED, "force_unique_generate_call": True}, {}),
    "timestamps": (SHORT, TIMED, {}),
    "timestamps by the config": (SHORT, {}, TIMED),
    "any first timestamp": (SHORT, TIMED, {"max_initial_timestamp_index": None}),
    "long": (LONG, TIMED, {}),
    "long, in few tokens": (LONG, {**TIMED, "max_new_tokens": 4}, {}),
    "long, translated": (LONG, {**TIMED, "language": "de", "task": "translate"}, {}),
    "long, with beams": (LONG, {**TIMED, "num_beams": 3, "max_new_tokens": 12}, {}),
    "long, with prompt_ids": (LONG, {**TIMED, "prompt_ids": HINT}, {}),
    "long, remembering": (LONG, REMEMBERING, {}),
    "long, remembering prompt_ids": (VERY_LONG, {**REMEMBERING, "prompt_ids": HINT}, {}),
    "long, with prompt_ids for all": (
        VERY_LONG,
        {**REMEMBERING, "prompt_ids": HINT, "prompt_condition_type": "all-segments"},
        {},
    ),
    "long, skipping silence": (
        LONG,
        {**TIMED, "temperature": 0.0, "logprob_threshold": -0.9, "no_speech_threshold": 0.05},
        {},
    ),
}
_LONG_SPEECH = "en 3 en 1.5 en 5 en 2 en 4 en 1 en 3"
REAL: dict[str, tuple[list[str], dict[str, Any]]] = {
    "detected": (["en", "de"], {}),
    "translated": (["de"], {"language": "german", "task": "translate"}),
    "prompt_ids": (["en"], {"prompt_ids": [50361, 11302, 11, 1722, 2446, 13]}),
    "a prompt as given": (["en"], {"decoder_input_ids": [50258, 50259, 50359]}),
    "timestamps": (["en 2 en", "de"], TIMED),
    "long": ([_LONG_SPEECH, "de 9 de 12 de 8 de"], TIMED),
    "long, with fallback": (
        [_LONG_SPEECH],
        {
            **REMEMBERING,
            "temperature": [0.0, 0.2],
            "logprob_threshold": -1.0,
            "no_speech_threshold": 0.6,
        },
    ),
}


class Miniature(transformers.WhisperForConditionalGeneration):  # type: ignore[misc]
    """transformers' `generate` around the function of tests/generation/tiny_whisper.py."""

    def __init__(self, changes: dict[str, Any]) -> None:
        sizes = {"vocab_size": tiny_whisper.VOCABULARY, "num_mel_bins": tiny_whisper.BINS}
        frames = {"max_source_positions": tiny_whisper.FRAMES // 2}
        super().__init__(transformers.WhisperConfig(**sizes, **frames, d_model=12, pad_token_id=0))
        self.config.begin_suppress_tokens = None
        config = {k: x for k, x in {**tiny_whisper.CONFIG, **changes}.items() if x is not None}
        self.generation_config = transformers.GenerationConfig(**config, use_cache=False)
        self.weights = {name: torch.tensor(x) for name, x in tiny_whisper.WEIGHTS.items()}
        self.model.encoder.forward = self.encoded

    def encoded(self, input_features: Any, **_: Any) -> Any:
        missing = tiny_whisper.FRAMES - input_features.shape[-1]
        window = torch.nn.functional.pad(input_features, (0, missing))
        return BaseModelOutput(window.flatten(1)[:, None] @ self.weights["hearing"])

    def forward(
        self,
        input_features: Any = None,
        decoder_input_ids: Any = None,
        encoder_outputs: Any = None,
        attention_mask: Any = None,
        decoder_attention_mask: Any = None,
        **_: Any,
    ) -> Any:
        hidden = (encoder_outputs or self.encoded(input_features))[0]
        state = torch.sin(self.weights["embedding"][decoder_input_ids].cumsum(1) + hidden)
        return Seq2SeqLMOutput(logits=state @ self.weights["head"] + self.weights["bias"])


def generated(model: Any, features: Any, row: int, options: dict[str, Any]) -> dict[str, Any]:
    own = dict(options)
    if isinstance(own.get("language"), list):
        own["language"] = own["language"][row]
    if "prompt_ids" in own:
        own["prompt_ids"] = torch.tensor(own["prompt_ids"])
    if "decoder_input_ids" in own:
        own["decoder_input_ids"] = torch.tensor([own["decoder_input_ids"]])
    # Left to the config alone, transformers would give only the last window's tokens.
    if not own.setdefault("return_timestamps", model.generation_config.return_timestamps):
        own["force_unique_generate_call"] = True
    found = model.generate(torch.tensor(features[None]), return_dict_in_generate=True, **own)
    result = {"ids": found["sequences"][0].tolist()}
    if "segments" in found:
        result["segments"] = [
            [round(float(x["start"]), 2), round(float(x["end"]), 2), len(x["tokens"])]
            for x in found["segments"][0]
        ]
    return result


def tiny_case(lengths: list[int], options: dict[str, Any], changes: dict[str, Any]) -> Any:
    features, model = tiny_whisper.audio(lengths)[0], Miniature(changes)
    rows = [generated(model, features[at, :, :n], at, options) for at, n in enumerate(lengths)]
    return {"frames": lengths, "options": options, "config": changes, "rows": rows}


def real_cases() -> dict[str, Any]:
    model = transformers.WhisperForConditionalGeneration.from_pretrained(REPOSITORY)
    processor, cases = transformers.WhisperProcessor.from_pretrained(REPOSITORY), {}
    for name, (recipes, options) in REAL.items():
        rows = []
        for at, recipe in enumerate(recipes):
            samples = speech.samples(recipe)
            samples = np.pad(samples, (0, max(30 * speech.RATE - len(samples), 0)))
            heard = processor(samples, sampling_rate=speech.RATE, truncation=False, padding=False)
            row = generated(model, np.asarray(heard.input_features[0]), at, options)
            rows.append({**row, "text": processor.decode(row["ids"], skip_special_tokens=True)})
        cases[name] = {"audio": recipes, "options": options, "rows": rows}
    return cases


def save(name: str, cases: dict[str, Any]) -> None:
    source = f"transformers {transformers.__version__} on PyTorch {torch.__version__}, float32"
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items())
    (DATA / name).write_text(f'{{"source": "{source}", "cases": {{\n{lines}\n}}}}\n')


def main() -> None:
    save("whisper-miniature.json", {name: tiny_case(*case) for name, case in TINY.items()})
    save("whisper-tiny.json", real_cases())


if __name__ == "__main__":
    main()
