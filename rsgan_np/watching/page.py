"""A recording as one HTML file, with its style, its script and its data inside."""

import json
import zlib
from base64 import b64encode
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from rsgan_np.arrays import Array


def packed(array: Array) -> dict[str, Any]:
    """What `unpack` in page.js reads. Little changes in an epoch, so the changes compress well."""
    changes = np.diff(array.astype("<i2"), axis=0, prepend=np.int16(0))
    # Small numbers of either sign get small codes, whose high bytes are zeros, and go together.
    codes = ((changes << 1) ^ (changes >> 15)).reshape(len(array), -1).T
    planes = np.ascontiguousarray(codes, "<i2").view(np.uint8).reshape(-1, 2).T
    return {"shape": array.shape, "bytes": b64encode(zlib.compress(planes.tobytes())).decode()}


def page(recording: dict[str, Any]) -> str:
    html, css, js = (
        Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".html", ".css", ".js")
    )
    data = json.dumps(recording, default=packed, separators=(",", ":"))
    return Template(html).substitute(css=css, js=js, data=data.replace("<", "\\u003c"))
