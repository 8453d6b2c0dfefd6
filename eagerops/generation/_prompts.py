"""From what a call gives to the prompt that the decoder gets, by transformers' rules."""

from __future__ import annotations

import eagerops as eo
from eagerops._core.access import lengths_of
from eagerops._core.tensor import Tensor
from eagerops._core.user_code import warn
from eagerops._errors import InvalidValueError
from eagerops._runtime.device import CPU
from eagerops.generation._arguments import require
from eagerops.generation._options import Options


def mask_of(ids: Tensor, options: Options) -> Tensor | None:
    """For prompts that came without a mask. Their padding tells it, unless that ends a text."""
    padding = options.pad_token_id
    if padding is not None and padding not in options.eos_token_id:
        return ids != padding
    if options.eos_token_id and _look_padded(ids, options.padding):
        warn(
            f"input_ids look padded with {options.padding}, but that is also the end token, so it "
            "is read as text; pass attention_mask",
            UserWarning,
        )
    return None


def require_left_padding(name: str, mask: Tensor | None) -> None:
    if mask is not None:
        require(
            mask[:, -1].all(),
            f"{name} ends in padding, which the new tokens would follow; "
            "pad the prompts on the left",
        )


def completed(
    ids: Tensor | None, mask: Tensor | None, options: Options, adds_start_token: bool
) -> tuple[Tensor, Tensor | None]:
    """A decoder's prompt with its start token before it, and the tokens forced on it after it."""
    start = options.decoder_start_token_id
    start = options.bos_token_id if start is None else start
    if ids is None:
        if start is None:
            raise InvalidValueError(
                "there is no token to start from; pass a prompt, decoder_start_token_id or "
                "bos_token_id"
            )
        ids = eo.asarray([[start]], device=CPU)
    elif adds_start_token and start is not None and (ids[:, 0] != start).all():
        ids, mask = _padded(ids, mask, (1, 0), start)
    while (forced := (options.forced_decoder_ids or {}).get(ids.shape[1])) is not None:
        ids, mask = _padded(ids, mask, (0, 1), forced)
    return ids, mask


def for_each_row(ids: Tensor, mask: Tensor | None, rows: int) -> tuple[Tensor, Tensor | None]:
    """A decoder's prompt of one row serves every row of the batch."""
    if lengths_of(ids)[0] != 1:
        return ids, mask
    shape = rows, ids.shape[1]
    return eo.broadcast_to(ids, shape), None if mask is None else eo.broadcast_to(mask, shape)


def _look_padded(ids: Tensor, padding: int) -> bool:
    """One such token at the same end of every row is that end's mark, and no padding."""
    for edge in (ids[:, :2], ids[:, :-3:-1]):
        marks = {tuple(token == padding for token in row) for row in edge.tolist()}
        if (True, True) in marks or len({row[0] for row in marks}) > 1:
            return True
    return False


def _padded(
    ids: Tensor, mask: Tensor | None, sides: tuple[int, int], token: int
) -> tuple[Tensor, Tensor | None]:
    longer = eo.pad(ids, ((0, 0), sides), constant_values=token)
    return longer, None if mask is None else eo.pad(mask, ((0, 0), sides), constant_values=1)
