"""Vision glue as people write it in NumPy. Only the import of `np` may change."""

import numpy
import numpy as np


def retinaface_decode(loc, size=128, variances=(0.1, 0.2)):
    priors = []
    for step, min_sizes in zip([8, 16, 32], [[16, 32], [64, 128], [256, 512]]):
        n = int(np.ceil(size / step))
        cx, cy = np.meshgrid(np.arange(n), np.arange(n))
        centres = (np.dstack([cx, cy]).reshape(-1, 2) + 0.5) * step / size
        wh = np.tile(np.array(min_sizes)[:, None] / size, (n * n, 2))
        priors.append(np.c_[np.repeat(centres, len(min_sizes), axis=0), wh])
    priors = np.vstack(priors).astype(loc.dtype)
    boxes = np.concatenate(
        (
            priors[:, :2] + loc[..., :2] * variances[0] * priors[:, 2:],
            priors[:, 2:] * np.exp(loc[..., 2:] * variances[1]),
        ),
        axis=-1,
    )
    boxes[..., :2] -= boxes[..., 2:] / 2
    boxes[..., 2:] += boxes[..., :2]
    return boxes * size


def mask_miou(pred, target, num_classes=6, ignore=255):
    valid = (target != ignore) & (target < num_classes)
    hist = np.zeros((num_classes, num_classes), dtype=np.int64)
    np.add.at(hist, (target[valid].astype(int), pred.argmax(axis=0)[valid]), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        iou = np.diag(hist) / (hist.sum(1) + hist.sum(0) - np.diag(hist))
    return hist, np.nanmean(iou), np.trace(hist) / hist.sum()


def mask_to_rle(mask):
    pixels = mask.flatten(order="F")
    pixels = np.concatenate([[0], pixels, [0]])
    runs = np.where(pixels[1:] != pixels[:-1])[0] + 1
    runs[1::2] -= runs[::2]
    return runs


def heatmap_keypoints(heatmaps):
    n, k, _, w = heatmaps.shape
    flat = heatmaps.reshape((n, k, -1))
    idx = np.argmax(flat, 2).reshape((n, k, 1))
    maxvals = np.amax(flat, 2).reshape((n, k, 1))
    preds = np.tile(idx, (1, 1, 2)).astype(np.float32)
    preds[:, :, 0] = preds[:, :, 0] % w
    preds[:, :, 1] = np.floor(preds[:, :, 1] / w)
    preds *= np.tile(np.greater(maxvals, 0.0), (1, 1, 2)).astype(np.float32)
    return preds, maxvals


def order_quad(pts):
    rect = np.zeros((4, 2), dtype="float32")
    s = pts.sum(axis=1)
    rect[0] = pts[np.argmin(s)]
    rect[2] = pts[np.argmax(s)]
    diff = np.diff(pts, axis=1)
    rect[1] = pts[np.argmin(diff)]
    rect[3] = pts[np.argmax(diff)]
    width = int(max(np.linalg.norm(rect[0] - rect[1]), np.linalg.norm(rect[2] - rect[3])))
    height = int(max(np.linalg.norm(rect[0] - rect[3]), np.linalg.norm(rect[1] - rect[2])))
    x, y = rect.T
    area = 0.5 * np.abs(np.dot(x, np.roll(y, 1)) - np.dot(y, np.roll(x, 1)))
    return rect, np.array([width, height]), area


def kalman_step(mean, cov, measurement):
    F = np.eye(8)
    for i in range(4):
        F[i, 4 + i] = 1.0
    H = np.eye(4, 8)
    std_pos = [mean[3] / 20, mean[3] / 20, 1e-2, mean[3] / 20]
    std_vel = [mean[3] / 160, mean[3] / 160, 1e-5, mean[3] / 160]
    mean = np.dot(F, mean)
    cov = np.linalg.multi_dot((F, cov, F.T)) + np.diag(np.square(np.r_[std_pos, std_vel]))
    S = H @ cov @ H.T + np.diag(np.square(std_pos))
    gain = np.linalg.solve(S, (cov @ H.T).T).T
    innovation = measurement - H.dot(mean)
    z = np.linalg.solve(np.linalg.cholesky(S), innovation)
    return mean + innovation @ gain.T, cov - gain @ S @ gain.T, np.sum(z * z)


def greedy_match(tracks, dets, min_iou=0.1):
    lt = np.maximum(tracks[:, None, :2], dets[:, :2])
    rb = np.minimum(tracks[:, None, 2:], dets[:, 2:])
    inter = np.prod(np.clip(rb - lt, a_min=0, a_max=None), axis=2)
    area_t = np.prod(tracks[:, 2:] - tracks[:, :2], axis=1)
    area_d = np.prod(dets[:, 2:] - dets[:, :2], axis=1)
    iou = inter / (area_t[:, np.newaxis] + area_d - inter)
    matches = []
    while iou.max() > min_iou:
        t, d = np.unravel_index(iou.argmax(), iou.shape)
        matches.append([t, d])
        iou[t, :] = -1
        iou[:, d] = -1
    matches = np.asarray(matches, dtype=int).reshape(-1, 2)
    return matches, np.setdiff1d(np.arange(len(dets)), matches[:, 1])


def overlay_masks(img, masks, alpha=0.4):
    palette = np.array([[255, 56, 56], [72, 249, 10], [0, 194, 255]], dtype=np.uint8)
    out = img.astype(np.float32)
    for c in range(3):
        channel = out[:, :, c]
        for i, mask in enumerate(masks):
            channel[mask] = (1 - alpha) * channel[mask] + alpha * palette[i % 3, c]
    return out.round().astype(np.uint8)


def examples(seed=0, k=0):
    """Arguments by function. A `k` above 0 gives other lengths, to try an export on."""
    r = numpy.random.default_rng(seed)

    def f(*shape):
        return r.standard_normal(shape).astype("f")

    def boxes(n):
        xy = r.uniform(0, 300, (n, 2))
        return numpy.hstack([xy, xy + r.uniform(40, 160, (n, 2))]).astype("f")

    target = r.integers(0, 5, (64 + k, 80), dtype="u1")
    target[:4] = 255
    logits = f(6, 64 + k, 80)
    logits[5] -= 100
    quad = numpy.float32([[290, 170], [50, 60], [45, 140], [300, 80]]) + f(4, 2)
    state = numpy.array([320, 240, 0.5, 120, 1, -2, 0, 0.3]) + r.normal(0, 0.1, 8)
    return {
        "retinaface_decode": (f(2 + k, 672, 4),),
        "mask_miou": (logits, target),
        "mask_to_rle": ((f(48 + k, 64) > 0.8).astype("u1"),),
        "heatmap_keypoints": (f(2 + k, 17, 64, 48) - 3.4,),
        "order_quad": (quad,),
        "kalman_step": (state, numpy.diag(r.uniform(1, 9, 8)), state[:4] + r.normal(0, 0.1, 4)),
        "greedy_match": (boxes(12 + k), boxes(15 + k)),
        "overlay_masks": (r.integers(0, 256, (60 + k, 80, 3), dtype="u1"), f(4, 60 + k, 80) > 1),
    }
