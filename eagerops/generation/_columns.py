"""The new tokens of a step, in the form that the decoder takes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import eagerops as eo
from eagerops import ops
from eagerops._array.sizes import shapes_hold
from eagerops._core.access import is_traced
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError, UnsupportedError
from eagerops.generation._wiring import Wiring


class Columns(NamedTuple):
    values: dict[str, Tensor]
    """`input_ids` and their embeddings, each [batch, width, ...]."""
    mask: Tensor | None
    width: int
    following: int = 0
    """How many more columns are about to be fed."""

    @property
    def tokens(self) -> Tensor:
        return self.values["input_ids"]

    def part(self, start: int, width: int) -> Columns:
        values = {name: x[:, start : start + width] for name, x in self.values.items()}
        mask = None if self.mask is None else self.mask[:, start : start + width]
        return Columns(values, mask, width, self.following + self.width - start - width)

    def row(self, at: int) -> Columns:
        values = {name: x[at : at + 1] for name, x in self.values.items()}
        return self._replace(values=values, mask=None if self.mask is None else self.mask[[at]])


def picked(x: Tensor, places: Tensor) -> Tensor:
    """For each row of `x`, its columns at that row of `places`."""
    return ops.GatherND(x, places.to(x.device)[:, :, None], batch_dims=1)


def embedded(wiring: Wiring, tokens: Tensor, prompt: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tokens and their embeddings. `prompt` has what stands in for some of them."""
    if (stage := wiring.embedding) is None:
        return {"input_ids": tokens}
    if prompt and "position_ids" in wiring.inputs and len(wiring.spec("position_ids").shape) > 2:
        raise UnsupportedError(
            "the decoder's position_ids have axes for an image's rows and columns, which cannot "
            f"be supplied; it takes text alone, and no {next(iter(prompt))}"
        )
    features = {name: prompt.get(name) for name in stage.inputs if name != "input_ids"}
    for name, x in features.items():
        if x is None:
            spec = stage.spec(name)
            shape = [length if isinstance(length, int) else 0 for length in spec.shape]
            features[name] = eo.zeros(shape, spec.dtype, device=wiring.device)
    results = stage.run({**features, "input_ids": tokens}, wiring.embedded.values())
    values = dict(zip(wiring.embedded, results, strict=True))
    embeddings = values["inputs_embeds"]
    if (given := prompt.get("inputs_embeds")) is not None:
        if not shapes_hold(lambda one, other: one == other, given, embeddings):
            raise InvalidValueError(
                f"inputs_embeds is {describe(given)}, but the prompt's tokens need "
                f"{describe(embeddings)}"
            )
        embeddings = given.astype(embeddings.dtype, copy=False)
    if "image_features" in prompt and "image_features" not in features:
        embeddings = _with_images(embeddings, tokens, prompt["image_features"], wiring)
    return {**values, "inputs_embeds": embeddings, "input_ids": tokens}


def _with_images(embeddings: Tensor, tokens: Tensor, features: Tensor, wiring: Wiring) -> Tensor:
    """Each image token's embedding is the next row of `features`."""
    if wiring.sizes.image_token is None:
        raise InvalidValueError("image_features need an image_token_id in the model's config")
    places = eo.argwhere(tokens == wiring.sizes.image_token)
    rows = features.reshape(-1, features.shape[-1]).astype(embeddings.dtype)
    fit = is_traced(places) or is_traced(rows) or rows.shape == (len(places), embeddings.shape[-1])
    if not fit:
        raise InvalidValueError(
            f"the prompt has {len(places)} image tokens of width {embeddings.shape[-1]}, but "
            f"image_features is {describe(features)}"
        )
    return ops.ScatterND(embeddings, places.to(embeddings.device), rows)
