"""Adversarial social recommendation (RSGAN) in NumPy, with every gradient written by hand."""

from rsgan_np.data.catalogue import load_dataset
from rsgan_np.data.reader import read_dataset
from rsgan_np.data.splits import Split, split
from rsgan_np.errors import InputError
from rsgan_np.evaluation.comparison import compare
from rsgan_np.evaluation.metrics import evaluate
from rsgan_np.evaluation.protocol import run_protocol
from rsgan_np.evaluation.tuning import tune
from rsgan_np.model.rsgan import RSGAN
from rsgan_np.serving.newcomers import recommend_newcomer
from rsgan_np.serving.store import load, save

__all__ = [
    "RSGAN",
    "InputError",
    "Split",
    "compare",
    "evaluate",
    "load",
    "load_dataset",
    "read_dataset",
    "recommend_newcomer",
    "run_protocol",
    "save",
    "split",
    "tune",
]
