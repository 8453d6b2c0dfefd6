"""What thousands of different ops leave behind."""

import numpy as np
import psutil

import eagerops as eo
from eagerops import ops

if __name__ == "__main__":
    eo.configure(cache_size=64)
    process = psutil.Process()
    small, large = (eo.asarray(np.ones(size, np.float32)) for size in (16, 4_000_000))
    memory, threads = process.memory_info().rss, process.num_threads()
    for slope in range(5000):
        ops.LeakyRelu(small if slope % 20 else large, alpha=float(slope))
    print(
        f"\n5,000 ops with different attributes at cache_size=64, one in 20 on 16 MB: "
        f"{(process.memory_info().rss - memory) / 1e6:.0f} MB and "
        f"{process.num_threads() - threads} threads more"
    )
