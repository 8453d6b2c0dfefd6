"""Embed each line of a text file on a local Dask cluster, and save the vectors."""

import argparse
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster, as_completed
from embed import embed, tokenize
from tqdm import tqdm

import eagerops as eo

BATCH = 32


def embed_lines(lines: list[str]) -> eo.Tensor:
    # `embed.load` is cached, so each worker loads the model once.
    return embed(*tokenize(lines))


def embed_corpus(lines: list[str], workers: int) -> eo.Tensor:
    batches = [lines[start : start + BATCH] for start in range(0, len(lines), BATCH)]
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        client.run(eo.configure, threads=1)
        futures = client.map(embed_lines, batches, pure=False)
        for _ in tqdm(as_completed(futures), total=len(futures), unit="batch"):
            pass
        return eo.concat(client.gather(futures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="UTF-8 text, one passage on each line")
    parser.add_argument("output", type=Path, help="a .npy file, with one row for each line")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    with arguments.corpus.open(encoding="utf-8-sig") as corpus:
        lines = [line.strip() for line in corpus]
    if not lines:
        parser.error(f"{arguments.corpus} is empty")
    np.save(arguments.output, embed_corpus(lines, arguments.workers).numpy())
