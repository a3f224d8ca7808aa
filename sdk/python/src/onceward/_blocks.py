"""A result for a model, in the two kinds of content that every framework has."""

from typing import NamedTuple

from onceward import _wire
from onceward.types import Content


class Image(NamedTuple):
    """An image, in base64."""

    media_type: str
    data: str


def text_and_images(content: Content) -> tuple[str, list[Image]]:
    """Return a result's text and its images. A link or a resource becomes its JSON, and a sound is only named."""
    texts, images = [], []
    for block in content.content:
        if block.type == "image" and block.mime_type and block.data:
            images.append(Image(block.mime_type, block.data))
        elif block.type == "text":
            texts.append(block.text or "")
        else:
            texts.append(_wire.encode({key: value for key, value in block.raw.items() if key != "data"}).decode())
    # A lone surrogate would fail the next request to the model.
    return "\n".join(texts).encode(errors="replace").decode(), images
