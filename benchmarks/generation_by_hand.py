"""The peer to beat: T5's three files, driven by ONNX Runtime and NumPy for one sentence."""

from pathlib import Path

import numpy as np
import onnxruntime as ort

START, END = 0, 1


class ByHand:
    def __init__(self, folder: Path, options: ort.SessionOptions | None = None) -> None:
        self.encoder, self.first, self.later = (
            ort.InferenceSession(folder / f"{name}_model.onnx", options, ["CPUExecutionProvider"])
            for name in ("encoder", "decoder", "decoder_with_past")
        )
        self.first_pasts, self.later_pasts = (
            [y.name.replace("present", "past_key_values") for y in session.get_outputs()[1:]]
            for session in (self.first, self.later)
        )
        self.later_inputs = [x.name for x in self.later.get_inputs()]

    def begin(self, prompt: np.ndarray, rows: int = 1) -> tuple[np.ndarray, dict]:
        mask = np.ones_like(prompt)
        (hidden,) = self.encoder.run(None, {"input_ids": prompt, "attention_mask": mask})
        feeds = {
            "input_ids": np.array([[START]]),
            "encoder_hidden_states": hidden,
            "encoder_attention_mask": mask,
        }
        logits, *presents = self.first.run(None, feeds)
        feeds.update(zip(self.first_pasts, presents, strict=True))
        feeds = {name: feeds[name].repeat(rows, axis=0) for name in self.later_inputs}
        return logits[:, -1].repeat(rows, axis=0), feeds

    def step(self, tokens: list[int], feeds: dict) -> np.ndarray:
        feeds["input_ids"] = np.array(tokens)[:, None]
        logits, *presents = self.later.run(None, feeds)
        feeds.update(zip(self.later_pasts, presents, strict=True))
        return logits[:, -1]

    def greedy(self, prompt: np.ndarray, most: int) -> list[int]:
        logits, feeds = self.begin(prompt)
        ids = [START, int(logits.argmax())]
        while ids[-1] != END and len(ids) <= most:
            ids.append(int(self.step(ids[-1:], feeds).argmax()))
        return ids

    def top_p(self, prompt: np.ndarray, count: int, p: float, seed: int) -> list[int]:
        """Exactly `count` tokens, so that every contender takes as many steps."""
        random, ids = np.random.default_rng(seed), [START]
        logits, feeds = self.begin(prompt)
        while True:
            logits[0, END] = -np.inf
            order = np.argsort(-logits[0])
            probabilities = np.exp(logits[0, order] - logits[0, order[0]])
            probabilities /= probabilities.sum()
            kept = probabilities[: np.searchsorted(probabilities.cumsum(), p) + 1]
            ids.append(int(random.choice(order[: len(kept)], p=kept / kept.sum())))
            if len(ids) > count:
                return ids
            logits = self.step(ids[-1:], feeds)

    def beams(self, prompt: np.ndarray, most: int, count: int) -> list[int]:
        logits, feeds = self.begin(prompt, count)
        sums = np.array([0] + [-np.inf] * (count - 1), np.float32)
        beams, finished = [[START]] * count, []
        for length in range(1, most + 1):
            shifted = logits - logits.max(axis=1, keepdims=True)
            gains = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
            totals = (gains + sums[:, None]).ravel()
            best = np.argpartition(totals, -2 * count)[-2 * count :]
            going_on = []
            for rank, place in enumerate(best[np.argsort(-totals[best])].tolist()):
                row, token = divmod(place, logits.shape[1])
                if token != END and length < most:
                    going_on.append((totals[place], row, token))
                elif rank < count:
                    finished.append((totals[place] / length, [*beams[row], token]))
            finished = sorted(finished, reverse=True)[:count]
            full = len(finished) == count
            if length == most or (full and going_on[0][0] / length <= finished[-1][0]):
                break
            sums, rows, tokens = map(np.array, zip(*going_on[:count], strict=True))
            beams = [[*beams[row], int(token)] for row, token in zip(rows, tokens, strict=True)]
            feeds.update({name: feeds[name][rows] for name in self.later_pasts})
            logits = self.step(tokens, feeds)
        return finished[0][1]
