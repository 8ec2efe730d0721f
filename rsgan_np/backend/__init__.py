"""The one place that picks the compiled kernels or their NumPy twins.

Each module here is the readable twin of kernels/<same name>.pyx, and documents both. The kernels
take int32 indices and C-ordered arrays, and do not check bounds. The index -1 means "none".
Setting the environment variable RSGAN_BACKEND to "numpy" forces the twins.
"""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

_built = all(find_spec(f"{__name__}._{x}") for x in ("embedding", "masking", "sampling", "scoring"))
NAME = "cython" if _built and os.environ.get("RSGAN_BACKEND") != "numpy" else "numpy"

if TYPE_CHECKING or NAME == "numpy":
    from .embedding import skipgram
    from .masking import gather_items, keep_friends, scatter_items
    from .sampling import sample_columns, sample_friend_items, sample_neighbours, sample_triplets
    from .scoring import add_rows, score_items, top_k
else:
    from ._embedding import skipgram
    from ._masking import gather_items, keep_friends, scatter_items
    from ._sampling import sample_columns, sample_friend_items, sample_neighbours, sample_triplets
    from ._scoring import add_rows, score_items, top_k

__all__ = [
    "NAME",
    "add_rows",
    "gather_items",
    "keep_friends",
    "sample_columns",
    "sample_friend_items",
    "sample_neighbours",
    "sample_triplets",
    "scatter_items",
    "score_items",
    "skipgram",
    "top_k",
]
