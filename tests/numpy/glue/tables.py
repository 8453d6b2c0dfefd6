"""Glue for tables as people write it in NumPy. Only the import of `np` may change."""

import numpy
import numpy as np


def impute_and_scale(X):
    X = np.array(X, dtype=np.float64, copy=True)
    X[np.isinf(X)] = np.nan
    missing = np.isnan(X)
    medians = np.nanmedian(X, axis=0)
    inds = np.where(missing)
    X[inds] = np.take(medians, inds[1])
    q1, q3 = np.quantile(X, [0.25, 0.75], axis=0)
    scale = q3 - q1
    scale[scale == 0.0] = 1.0
    X -= medians
    X /= scale
    return np.hstack([X, missing]).astype(np.float32)


def target_encode(codes, y, smoothing=10.0):
    levels, inverse, counts = np.unique(codes, return_inverse=True, return_counts=True)
    sums = np.bincount(inverse, weights=y)
    encoded = (sums + smoothing * y.mean()) / (counts + smoothing)
    one_hot = np.eye(levels.size, dtype=np.float32)[inverse]
    return encoded[inverse], one_hot


def bin_and_drift(train, live, bins=10):
    edges = np.percentile(train, np.linspace(0, 100, bins + 1))
    edges[0], edges[-1] = -np.inf, np.inf
    expected = np.histogram(train, edges)[0] / train.size
    actual = np.histogram(live, bins=edges)[0] / live.size
    psi = np.sum((actual - expected) * np.log((actual + 1e-6) / (expected + 1e-6)))
    level = np.select([psi < 0.1, psi < 0.25], [0, 1], default=2)
    return np.digitize(live, edges[1:-1]), psi, level


def rolling_features(prices, window=7):
    idx = np.where(~np.isnan(prices), np.arange(prices.shape[0]), 0)
    np.maximum.accumulate(idx, out=idx)
    prices = prices[idx]
    csum = np.cumsum(np.insert(prices, 0, 0))
    mean = np.full_like(prices, np.nan)
    mean[window - 1 :] = (csum[window:] - csum[:-window]) / window
    windows = np.lib.stride_tricks.sliding_window_view(prices, window_shape=window)
    std = np.pad(windows.std(axis=-1, ddof=1), (window - 1, 0), constant_values=np.nan)
    returns = np.r_[0.0, np.diff(np.log(prices))]
    drawdown = 1 - prices / np.maximum.accumulate(prices)
    return np.nan_to_num(np.c_[(prices - mean) / std, returns, drawdown])


def ewma_detrend(y, alpha=0.3):
    t = np.arange(len(y))
    slope, intercept = np.polyfit(t, y, 1)
    resid = y - (slope * t + intercept)
    smooth = np.empty(len(y))
    smooth[0] = resid[0]
    for i in range(1, len(y)):
        smooth[i] = alpha * resid[i] + (1 - alpha) * smooth[i - 1]
    return smooth, np.corrcoef(resid[:-1], resid[1:])[0, 1]


def pca_whiten(X, n_components=3):
    X = X - X.mean(axis=0)
    vals, vecs = np.linalg.eigh(np.cov(X, rowvar=False))
    order = vals.argsort()[::-1][:n_components]
    vals, vecs = vals[order], vecs[:, order]
    vecs *= np.sign(vecs[np.abs(vecs).argmax(axis=0), range(n_components)])
    precision = np.linalg.pinv(np.cov(X.T))
    return X.dot(vecs) / np.sqrt(vals), np.sqrt(np.einsum("ij,jk,ik->i", X, precision, X))


def winsorise_columns(X, n_sigma=2.0):
    X = X.copy()
    for col in X.T:
        mu, sigma = col.mean(), col.std()
        np.clip(col, mu - n_sigma * sigma, mu + n_sigma * sigma, out=col)
    return (X - X.min(0)) / np.ptp(X, axis=0)


def examples(seed=0, k=0):
    """Arguments by function. A `k` above 0 gives other lengths, to try an export on."""
    r = numpy.random.default_rng(seed)

    def f(*shape):
        return r.standard_normal(shape).astype("f")

    holes = f(200 + k, 6)
    holes[:, 4] = 1
    holes[r.random(holes.shape) < 0.1] = numpy.nan
    holes[3, 2] = numpy.inf
    prices = 100 * numpy.exp(numpy.cumsum(r.normal(0, 0.02, 120 + k)))
    prices[1:][r.random(119 + k) < 0.1] = numpy.nan
    return {
        "impute_and_scale": (holes,),
        "target_encode": (r.choice([3, 17, 42, 99, 512], 150 + k), (r.random(150 + k) > 0.7).astype("f")),
        "bin_and_drift": (r.normal(0, 1, 500 + k), r.normal(0.4, 1.1, 300 + k)),
        "rolling_features": (prices,),
        "ewma_detrend": (0.2 * numpy.arange(40 + k) + r.normal(0, 1, 40 + k),),
        "pca_whiten": (f(100 + k, 6) @ f(6, 6) + f(100 + k, 6),),
        "winsorise_columns": (f(150 + k, 5) ** 3,),
    }
