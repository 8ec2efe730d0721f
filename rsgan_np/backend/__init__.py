"""The one place that picks the compiled kernels or their NumPy twins.

Each kernels/x.pyx has a readable twin here, x.py, which documents both. The kernels take int32
indices and C-ordered arrays, and do not check bounds. The index -1 means "none". Setting the
environment variable RSGAN_BACKEND to "numpy" forces the twins.
"""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from .threads import map_blocks, one_blas_thread

KERNELS = "embedding", "masking", "numbering", "sampling", "scoring", "voting"
_built = all(find_spec(f"{__name__}._{name}") for name in KERNELS)
NAME = "cython" if _built and os.environ.get("RSGAN_BACKEND") != "numpy" else "numpy"

if TYPE_CHECKING or NAME == "numpy":
    from .embedding import skipgram
    from .masking import gather_items, keep_friends, scatter_items
    from .numbering import number_rows
    from .sampling import (
        sample_columns,
        sample_friend_items,
        sample_neighbours,
        sample_triplets,
    )
    from .scoring import add_rows, hardest, score_entries, score_items, top_k
    from .voting import add_votes, ballots, echoes, overlaps, top_products
else:
    from ._embedding import skipgram
    from ._masking import gather_items, keep_friends, scatter_items
    from ._numbering import number_rows
    from ._sampling import (
        sample_columns,
        sample_friend_items,
        sample_neighbours,
        sample_triplets,
    )
    from ._scoring import add_rows, hardest, score_entries, score_items, top_k
    from ._voting import add_votes, ballots, echoes, overlaps, top_products

__all__ = [
    "NAME",
    "add_rows",
    "add_votes",
    "ballots",
    "echoes",
    "gather_items",
    "hardest",
    "keep_friends",
    "map_blocks",
    "number_rows",
    "one_blas_thread",
    "overlaps",
    "sample_columns",
    "sample_friend_items",
    "sample_neighbours",
    "sample_triplets",
    "scatter_items",
    "score_entries",
    "score_items",
    "skipgram",
    "top_k",
    "top_products",
]
