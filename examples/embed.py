"""Rank sentences by their likeness to a query, with MiniLM and masked mean pooling."""

import argparse
from functools import cache

from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, Truncation

import eagerops as eo

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
QUERY = "How do I boil an egg?"
SENTENCES = [
    "The last train leaves at midnight.",
    "Lower it into simmering water and wait seven minutes.",
    "Hens lay fewer eggs in winter.",
    "Shares fell sharply on Monday.",
]


@cache
def load():
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = Padding(), Truncation(max_length=256)
    return tokenizer.compile(), eo.load(hf_hub_download(REPOSITORY, "onnx/model.onnx"))


def tokenize(sentences: list[str]) -> tuple[eo.Tensor, eo.Tensor]:
    encodings = load()[0].encode_batch(sentences)
    return eo.asarray([e.ids for e in encodings]), eo.asarray([e.attention_mask for e in encodings])


@eo.fuse
def embed(ids: eo.Tensor, mask: eo.Tensor) -> eo.Tensor:
    """A unit vector for each row."""
    hidden = load()[1](input_ids=ids, attention_mask=mask, token_type_ids=eo.zeros_like(ids))[0]
    weights = mask[..., None].astype(hidden.dtype)
    return eo.normalize((hidden * weights).sum(axis=1) / weights.sum(axis=1))


def rank(query: str, sentences: list[str]) -> list[tuple[float, str]]:
    vectors = embed(*tokenize([query, *sentences]))
    scores, order = eo.topk(vectors[1:] @ vectors[0], len(sentences))
    return [(score, sentences[i]) for score, i in zip(scores.tolist(), order.tolist(), strict=True)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("query", nargs="?", default=QUERY)
    parser.add_argument("sentences", nargs="*", default=SENTENCES)
    arguments = parser.parse_args()
    for score, sentence in rank(arguments.query, arguments.sentences):
        print(f"{score:6.3f}  {sentence}")
