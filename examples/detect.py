"""Find objects in a photograph with DETR, and save a picture with a box around each.

`python tools/export_models.py detr-resnet-50` makes the model. The default photograph comes with
scikit-image; Rachel Michetti took it, and gave it to the public domain (CC0).
"""

import argparse
import json
import os
from pathlib import Path

import skimage.data
from PIL import Image, ImageDraw, ImageFont, ImageOps

import eagerops as eo
import eagerops.numpy as np

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
EXPORTED = CACHE / "eagerops" / "test-models" / "detr-resnet-50"
SIDE, STRIDE = 640, 32
MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
COLOURS = ["#00e5ff", "#ffea00", "#76ff03", "#ff80ab", "#ffffff"]


def letterbox(image):
    """The image with its longer side scaled to SIDE, in a grey border up to multiples of STRIDE.

    The other two results are the scale, and where the image's top left corner went, as (x, y).
    """
    height, width = image.shape[:2]
    # Python's max would compare the lengths, and an export would then take only one orientation.
    scale = SIDE / np.maximum(height, width)
    size = np.maximum(np.round(np.array([height, width]) * scale), 1).astype(np.int64)
    scaled = eo.resize(image, (size[0], size[1]), axes=(0, 1), antialias=True)
    rows, columns = -size % STRIDE
    top, left = rows // 2, columns // 2
    border = ((top, rows - top), (left, columns - left), (0, 0))
    return np.pad(scaled, border, constant_values=114), scale, np.stack([left, top])


def extent(image):
    height, width = image.shape[:2]
    return np.array([width, height, width, height])


def detect(model: eo.Model, image, threshold: float) -> dict[str, eo.Tensor]:
    """The boxes (left, top, right, bottom), scores and labels of an RGB image, best first."""
    padded, scale, corner = letterbox(image)
    pixels = (padded.astype(np.float32) / 255 - MEAN) / STD
    outputs = model(pixel_values=pixels.transpose(2, 0, 1)[None])

    probabilities = eo.softmax(outputs["logits"][0])[:, :-1]  # The last class is "no object".
    scores, labels = probabilities.max(1), probabilities.argmax(1)
    centres, sizes = np.split(outputs["pred_boxes"][0], 2, axis=1)
    fractions = np.hstack([centres - sizes / 2, centres + sizes / 2])
    boxes = np.clip((fractions * extent(padded) - np.tile(corner, 2)) / scale, 0, extent(image))

    # Of boxes that mostly overlap, non-maximum suppression keeps the one with the best score.
    kept = eo.nms(boxes, scores, iou_threshold=0.5, score_threshold=threshold)
    return {"boxes": boxes[kept], "scores": scores[kept], "labels": labels[kept]}


def draw(picture: Image.Image, box: list[float], caption: str, colour: str) -> None:
    pen, line = ImageDraw.Draw(picture), max(2, max(picture.size) // 300)
    font = ImageFont.load_default(8 * line)
    corner = (box[0] + line, box[1] + line)
    pen.rectangle(box, outline=colour, width=line)
    pen.rectangle([*box[:2], *(x + line for x in pen.textbbox(corner, caption, font)[2:])], colour)
    pen.text(corner, caption, "black", font)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path)
    parser.add_argument("--output", type=Path, default="detections.png")
    parser.add_argument("--model", type=Path, default=EXPORTED, help="the exported model's folder")
    parser.add_argument("--threshold", type=float, default=0.7, help="the least score to show")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    if not (arguments.model / "model.onnx").is_file():
        parser.error(f"no model in {arguments.model}; `tools/export_models.py` makes one")
    try:
        photo = Image.open(arguments.photo or Path(skimage.data.data_dir, "coffee.png"))
        picture = ImageOps.exif_transpose(photo).convert("RGB")
    except OSError as error:
        parser.error(str(error))

    names = json.loads((arguments.model / "config.json").read_bytes())["id2label"]
    model = eo.load(arguments.model / "model.onnx", device=arguments.device)
    found = detect(model, np.asarray(picture), arguments.threshold)
    for i, (box, score, label) in enumerate(
        zip(*(x.tolist() for x in found.values()), strict=True)
    ):
        caption = f"{names[str(label)]} {score:.2f}"
        draw(picture, box, caption, COLOURS[i % len(COLOURS)])
        print(caption, [round(x) for x in box])
    try:
        picture.save(arguments.output)
    except (OSError, ValueError) as error:
        parser.error(f"cannot save {arguments.output}: {error}")
    print("saved", arguments.output)


if __name__ == "__main__":
    main()
