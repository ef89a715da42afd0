"""What is sent to the model: the task format, the prompt, the parts and the pictures."""

import base64
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dunnage import FileError, InputError, LimitError

from ._endpoint import Message, PlannerError

MAX_IMAGE_BYTES = 20 << 20
MAX_IMAGES = 16
MAX_PARTS = 100  # of those found, and of the file's

INSTRUCTIONS = """\
You plan collision geometry for a robot simulator. Given an object and what a robot does with it, list the \
interactions that the object's colliders must support. Reply with one JSON object and nothing else:
{"interactions": [INTERACTION, ...]}

Each INTERACTION is one of these, and has a "why" of one short sentence:
{"kind": "grasp", "region": REGION}  fingers hold this
{"kind": "region", "region": REGION, "tolerance": "1mm"}  this surface must be accurate
{"kind": "insert", "shape": SHAPE, "from": [x, y, z], "to": [x, y, z]}  its centre can travel this line
{"kind": "contain", "shape": SHAPE, "at": [x, y, z]}  the shape can get inside, with its centre there
{"kind": "rest", "direction": [0, 0, -1]}  the object stands on a plane in this direction
{"kind": "envelope"}  of all that is not named, only the outline matters; it closes every other opening

REGION is {"part": NAME}, with the "region" or "name" of a listed part (* matches anything), or
{"box": {"centre": [x, y, z], "size": [x, y, z]}} or {"sphere": {"centre": [x, y, z], "diameter": d}}.
SHAPE is {"sphere": {"diameter": d}}, {"box": {"size": [x, y, z]}} or
{"cylinder": {"diameter": d, "length": l}}, which lies along its travel.

Numbers are metres, with z up. A shape must fit: keep it narrower than the opening's "width" and clear \
of the floor. An opening starts at "mouth" and runs "depth" against its part's "direction". Use no other \
keys, and name no files. Ask only for what the task needs, and end with an envelope unless the whole \
surface matters. Paint or a ring on a reference image marks a place that matters."""


def _text(words: str) -> dict[str, Any]:
    return {"type": "text", "text": words}


def _pixels_only(path: Path) -> tuple[str, bytes]:
    """Return the format, and the picture upright in a new file that tells nothing of its origin."""
    try:
        from PIL import Image, ImageOps, UnidentifiedImageError
    except ModuleNotFoundError as error:
        raise PlannerError('sending pictures needs Pillow; run: pip install "dunnage[vision]"') from error
    try:
        with Image.open(path, formats=["PNG", "JPEG"]) as opened:
            kind = "PNG" if opened.format == "PNG" else "JPEG"
            upright = ImageOps.exif_transpose(opened) or opened
            if upright.mode.startswith("I"):  # 16 bits of grey, which a conversion would clip
                upright = upright.point(lambda level: level * (1 / 257))
            pixels = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    except UnidentifiedImageError:
        raise InputError(f"{path}: not a PNG or JPEG; convert it") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: the picture cannot be read ({error}); save it again, or smaller") from None
    pixels.info.clear()
    file = io.BytesIO()
    pixels.save(file, kind, quality=95)
    return kind, file.getvalue()


def _picture(path: Path) -> dict[str, Any]:
    """Only a picture leaves the machine, whatever a file is called."""
    if not path.is_file():
        raise FileError(f"{path}: no such file; check the path")
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise LimitError(f"{path}: over {MAX_IMAGE_BYTES >> 20} MiB; make the picture smaller")
    return _attached(*_pixels_only(path))


def _attached(kind: str, data: bytes) -> dict[str, Any]:
    url = f"data:image/{kind.lower()};base64,{base64.b64encode(data).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


def _lines(items: list[dict[str, Any]], *keys: str) -> str:
    rows = [_rounded({key: item[key] for key in keys if key in item}) for item in items[:MAX_PARTS]]
    return "\n".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows) or "none"


def question(
    name: str, prompt: str, images: Sequence[Path], parts: dict[str, Any], views: Mapping[str, bytes]
) -> list[Message]:
    """`parts` is the report of `dunnage parts`, and `views` its files."""
    if len(images) > MAX_IMAGES:
        raise LimitError(f"{len(images)} images are over the limit of {MAX_IMAGES}; give fewer")
    found = _lines(parts["parts"], "number", "region", "kind", "centre", "direction", "opening")
    content = [
        _text(
            f"The object is {json.dumps(name, ensure_ascii=False)}, with the bounding box "
            f"{_lines([parts['mesh']], 'low', 'high')}.\n"
            f"Parts found in it, numbered as in the views:\n{found}\n"
            f"Parts that its file names:\n{_lines(parts['file_parts'], 'name', 'low', 'high')}"
        )
    ]
    for view in parts["views"]:
        content += [_text(f"The view from {_rounded(view['from'])}:"), _attached("PNG", views[view["file"]])]
    for number, image in enumerate(images, 1):
        content += [_text(f"Reference image {number}:"), _picture(image)]
    content.append(
        _text(f"The task: {prompt or 'what the reference images mark'}\nReply with the JSON object.")
    )
    return [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": content}]
