"""Programs of the kinds that people export, each beside a NumPy version of itself."""

import numpy as np
from onnx.numpy_helper import from_array

import eagerops as eo
from tests.helpers import model_from


def letterbox(image, size=32):
    h, w = image.shape[:2]
    ratio = eo.minimum(size / h, size / w)
    nh, nw = (eo.round(n * ratio).astype(int) for n in (h, w))
    ys = (eo.arange(nh) / ratio).astype(int).clip(0, h - 1)
    xs = (eo.arange(nw) / ratio).astype(int).clip(0, w - 1)
    canvas = eo.full((size, size, 3), 114, dtype=eo.uint8)
    top, left = (size - nh) // 2, (size - nw) // 2
    canvas[top : top + nh, left : left + nw] = image[ys][:, xs]
    return canvas[..., ::-1].transpose(2, 0, 1)[None].astype(eo.float32) / 255


def letterbox_in_numpy(image, size=32):
    ratio = size / max(image.shape[:2])
    ys, xs = (
        np.minimum(np.arange(round(n * ratio)) / ratio, n - 1).astype(int) for n in image.shape[:2]
    )
    margins = [((size - len(x)) // 2, (size - len(x) + 1) // 2) for x in (ys, xs)]
    canvas = np.pad(image[np.ix_(ys, xs)], [*margins, (0, 0)], constant_values=114)
    return np.moveaxis(canvas, -1, 0)[None, ::-1] / np.float32(255)


def overlaps(xp, boxes, best, rest):
    x1, y1, x2, y2 = boxes.T
    area = (x2 - x1) * (y2 - y1)
    w = xp.maximum(0.0, xp.minimum(x2[best], x2[rest]) - xp.maximum(x1[best], x1[rest]))
    h = xp.maximum(0.0, xp.minimum(y2[best], y2[rest]) - xp.maximum(y1[best], y1[rest]))
    return w * h / (area[best] + area[rest] - w * h)


def nms(boxes, scores, threshold=0.45):
    def keep_the_best(state):
        order, kept = state
        apart = overlaps(eo, boxes, order[0], order[1:]) <= threshold
        return order[eo.where(apart)[0] + 1], eo.concat([kept, order[:1]])

    start = scores.argsort()[::-1], eo.zeros(0, eo.int64)
    return eo.while_loop(lambda state: state[0].size > 0, keep_the_best, start)[1]


def nms_in_numpy(boxes, scores, threshold=0.45):
    kept = np.zeros(0, np.int64)
    for box in np.argsort(-scores):
        if not (overlaps(np, boxes, box, kept) > threshold).any():
            kept = np.append(kept, box)
    return kept


def detections(count):
    rng = np.random.default_rng(count)
    corners = rng.random((count, 2), np.float32) * 20
    return np.hstack([corners, corners + 10]), rng.random(count, np.float32)


_RNG = np.random.default_rng(0)
WORDS, MIXING, TO_COLOURS = (
    _RNG.standard_normal(shape, np.float32) / 4 for shape in ((40, 8), (8, 8), (3, 8))
)
KEPT = np.cumprod(1 - np.linspace(1e-4, 0.004, 1000)).astype(np.float32)


def _loaded(text, weight):
    model = model_from(text, opset=17)
    model.graph.initializer.append(from_array(weight, "w"))
    return eo.load(model)


def diffusion_sampler():
    """Ancestral sampling with guidance, over a text encoder, a denoiser and an image decoder."""
    encoder = _loaded(
        """m (int64[B, T] ids) => (float[B, 8] text) {
            words = Gather(w, ids)
            text = ReduceMean <axes = [1], keepdims = 0> (words)
        }""",
        WORDS,
    )
    denoiser = _loaded(
        """m (float[B, 8, N] latents, float time, float[B, 8, 1] text) => (float[B, 8, N] noise) {
            mixed = MatMul(w, latents)
            phase = Sin(time)
            steered = Sum(mixed, text, phase)
            noise = Tanh(steered)
        }""",
        MIXING,
    )
    decoder = _loaded("m (float[B, 8, N] z) => (float[B, 3, N] y) {y = MatMul(w, z)}", TO_COLOURS)
    kept = eo.asarray(KEPT)

    def sample(ids, seed, steps, pixels, guidance):
        rng = eo.random.default_rng(seed)
        text = encoder(eo.concat([eo.zeros_like(ids), ids]))["text"][..., None]
        times = eo.arange(steps, -1, -1) * (999 // eo.maximum(steps, 1))

        def denoise(i, state):
            latents, rng = state
            noise = denoiser(eo.concat([latents, latents]), times[i], text)["noise"]
            plain, prompted = eo.split(noise, 2)
            noise = plain + guidance * (prompted - plain)
            now, then = kept[times[i]], kept[times[i + 1]]
            clean = (latents - eo.sqrt(1 - now) * noise) / eo.sqrt(now)

            def noised(x):
                fresh = rng.standard_normal(x.shape, dtype=eo.float32)
                return eo.sqrt(then) * x + eo.sqrt(1 - then) * fresh

            return eo.cond(i + 1 < steps, noised, lambda x: x, clean), rng

        latents = rng.standard_normal((ids.shape[0], 8, pixels), dtype=eo.float32)
        return decoder(eo.fori_loop(0, steps, denoise, (latents, rng))[0])[0]

    return sample


def diffusion_in_numpy(ids, seed, steps, pixels, guidance):
    rng, shape = eo.random.default_rng(int(seed)), (len(ids), 8, int(pixels))
    times = np.arange(steps, -1, -1) * (999 // max(steps, 1))
    x = rng.standard_normal(shape, dtype=eo.float32).numpy()
    for i in range(steps):
        plain, prompted = (
            np.tanh(MIXING @ x + WORDS[each].mean(1)[..., None] + np.sin(np.float32(times[i])))
            for each in (ids * 0, ids)
        )
        now, then = KEPT[times[i : i + 2]]
        x = (x - np.sqrt(1 - now) * (plain + guidance * (prompted - plain))) / np.sqrt(now)
        if i + 1 < steps:
            fresh = rng.standard_normal(shape, dtype=eo.float32).numpy()
            x = np.sqrt(then) * x + np.sqrt(1 - then) * fresh
    return TO_COLOURS @ x


PROMPTS = [
    (np.array([[3, 9, 4]]), np.int64(7), np.int64(4), np.int64(6), np.float32(2.5)),
    (np.array([[1], [39]]), np.int64(8), np.int64(9), np.int64(3), np.float32(1)),
    (np.array([[5, 5]]), np.int64(7), np.int64(0), np.int64(1), np.float32(4)),
]
IMAGES = [
    (_RNG.integers(256, size=(h, w, 3), dtype=np.uint8),)
    for h, w in [(48, 64), (100, 37), (32, 32), (5, 9), (1, 200)]
]
