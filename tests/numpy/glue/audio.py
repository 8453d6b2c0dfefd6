"""Audio glue as people write it in NumPy. Only the import of `np` may change."""

import numpy
import numpy as np


def pcm_to_mono(pcm, target_db=-20.0):
    audio = pcm.astype(np.float32, order="C") / np.iinfo(pcm.dtype).max
    if audio.ndim > 1:
        audio = audio.mean(axis=-1)
    audio -= np.mean(audio)
    rms = np.sqrt(np.mean(np.square(audio)))
    audio *= 10 ** (target_db / 20) / (rms + np.finfo(np.float32).eps)
    np.clip(audio, -1.0, 1.0, out=audio)
    return audio, (audio * 32767).astype("<i2")


def frame_features(wave, frame=400, hop=160):
    frames = np.lib.stride_tricks.sliding_window_view(wave, frame)[::hop]
    zcr = np.mean(np.abs(np.diff(np.signbit(frames).astype(np.int8), axis=1)), axis=1)
    mag = np.abs(np.fft.rfft(frames * np.blackman(frame), axis=1))
    freqs = np.fft.rfftfreq(frame, d=1.0 / 16000)
    centroid = (mag * freqs).sum(axis=1) / mag.sum(axis=1)
    flatness = np.exp(np.log(mag + 1e-10).mean(axis=1)) / mag.mean(axis=1)
    return np.column_stack([zcr, centroid, flatness])


def energy_vad(wave, hop=160, hangover=5):
    frames = wave[: len(wave) // hop * hop].reshape(-1, hop)
    db = 10 * np.log10(np.einsum("ij,ij->i", frames, frames) / hop + 1e-12)
    speech = db > np.median(db) + 3
    speech = np.convolve(speech, np.ones(hangover), mode="same") > 0
    edges = np.diff(speech.astype(int), prepend=0, append=0)
    starts, ends = np.flatnonzero(edges == 1), np.flatnonzero(edges == -1)
    return np.stack((starts, ends), axis=1) * hop / 16000


def mfcc(signal, sr=16000, nfft=512, nfilt=26, ncep=13):
    signal = np.append(signal[0], signal[1:] - 0.97 * signal[:-1])
    n = 1 + (len(signal) - 400) // 160
    idx = np.tile(np.arange(0, 400), (n, 1)) + np.tile(np.arange(0, n * 160, 160), (400, 1)).T
    frames = signal[idx.astype(np.int32, copy=False)]
    frames *= np.hamming(400)
    power = 1.0 / nfft * np.absolute(np.fft.rfft(frames, nfft)) ** 2
    mel = np.linspace(0, 2595 * np.log10(1 + (sr / 2) / 700), nfilt + 2)
    bins = np.floor((nfft + 1) * 700 * (10 ** (mel / 2595) - 1) / sr)
    fbank = np.zeros((nfilt, int(np.floor(nfft / 2 + 1))))
    for m in range(1, nfilt + 1):
        lo, mid, hi = int(bins[m - 1]), int(bins[m]), int(bins[m + 1])
        for j in range(lo, mid):
            fbank[m - 1, j] = (j - bins[m - 1]) / (bins[m] - bins[m - 1])
        for j in range(mid, hi):
            fbank[m - 1, j] = (bins[m + 1] - j) / (bins[m + 1] - bins[m])
    energies = np.dot(power, fbank.T)
    energies = np.log(np.where(energies == 0, np.finfo(float).eps, energies))
    dct = np.cos(np.pi / nfilt * np.outer(np.arange(ncep), np.arange(nfilt) + 0.5))
    ceps = energies @ dct.T * np.sqrt(2 / nfilt)
    ceps *= 1 + 11 * np.sin(np.pi * np.arange(ncep) / 22)
    ceps -= np.mean(ceps, axis=0) + 1e-8
    return np.hstack((ceps, np.gradient(ceps, axis=0))).astype(np.float32)


def ctc_greedy(logits, blank=0):
    logp = logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)
    ids = logp.argmax(axis=-1)
    keep = np.ones(len(ids), dtype=bool)
    keep[1:] = ids[1:] != ids[:-1]
    keep &= ids != blank
    return ids[keep], np.nonzero(keep)[0], np.exp(logp.max(axis=-1)[keep].mean())


def istft(mag, phase, hop=64):
    spec = mag * np.exp(1j * phase)
    n_fft = 2 * (spec.shape[0] - 1)
    window = np.hanning(n_fft + 1)[:-1].astype(np.float32)
    y = np.zeros(n_fft + hop * (spec.shape[1] - 1), dtype=np.float32)
    norm = np.zeros_like(y)
    for t in range(spec.shape[1]):
        at = slice(t * hop, t * hop + n_fft)
        y[at] += window * np.fft.irfft(spec[:, t]).real
        norm[at] += window**2
    nonzero = norm > np.finfo(norm.dtype).tiny
    y[nonzero] /= norm[nonzero]
    return y[n_fft // 2 : -(n_fft // 2)]


def gcc_phat(sig, ref, max_shift=64):
    n = sig.shape[0] + ref.shape[0]
    R = np.fft.rfft(sig, n=n) * np.conj(np.fft.rfft(ref, n=n))
    cc = np.fft.irfft(R / (np.abs(R) + 1e-12), n=n)
    cc = np.concatenate((cc[-max_shift:], cc[: max_shift + 1]))
    shift = np.argmax(np.abs(cc)) - max_shift
    return shift / float(16000), np.roll(sig, -shift), cc


def crossfade(a, b, n=256):
    out = np.concatenate([a, b[n:]])
    seam = out[len(a) - n : len(a)]
    fade = np.linspace(0.0, 1.0, n, endpoint=False, dtype=np.float32)
    seam *= np.sqrt(1 - fade)
    seam += np.sqrt(fade) * b[:n]
    return out


def examples(seed=0, k=0):
    """Arguments by function. A `k` above 0 gives other lengths, to try an export on."""
    r = numpy.random.default_rng(seed)

    def f(*shape):
        return r.standard_normal(shape).astype("f")

    t = numpy.arange(16000 + 173 * k) / 16000
    speech = (f(len(t)) * (0.01 + 0.3 * (numpy.sin(2 * numpy.pi * 3 * t) > 0.5))).astype("f")
    ref = f(2048 + k)
    logits = numpy.repeat(3 * f(40 + k, 32), 3, axis=0) + f(120 + 3 * k, 32)
    logits[:, 0] += 5
    return {
        "pcm_to_mono": (r.integers(-9000, 9000, (8000 + k, 2), dtype="i2"),),
        "frame_features": (speech,),
        "energy_vad": (speech,),
        "mfcc": (speech,),
        "ctc_greedy": (logits,),
        "istft": (abs(f(129, 6 + k)), r.uniform(-3.14, 3.14, (129, 6 + k)).astype("f")),
        "gcc_phat": (numpy.roll(ref, 7 + seed + k) + 0.1 * f(len(ref)), ref),
        "crossfade": (f(2000 + k), f(1500 + k)),
    }
