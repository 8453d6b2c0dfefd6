"""Long audio, put together from two short clips."""

import wave
from pathlib import Path

import numpy as np

_ROOT = Path(__file__).parents[2]
_CLIPS = {"en": _ROOT / "examples/data/speech.wav", "de": _ROOT / "tests/data/german.wav"}
RATE = 16_000


def samples(recipe):
    """The parts of a recipe such as "en 2.5 de" are clips, and seconds of silence."""
    parts = []
    for part in recipe.split():
        if part in _CLIPS:
            with wave.open(str(_CLIPS[part])) as clip:
                parts.append(np.frombuffer(clip.readframes(clip.getnframes()), "<i2") / 32768)
        else:
            parts.append(np.zeros(int(float(part) * RATE)))
    return np.concatenate(parts).astype(np.float32)
