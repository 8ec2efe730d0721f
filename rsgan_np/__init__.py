"""Adversarial social recommendation (RSGAN) in NumPy, with every gradient written by hand."""

from rsgan_np.data.catalogue import load_dataset
from rsgan_np.data.reader import read_dataset
from rsgan_np.errors import InputError
from rsgan_np.model.rsgan import RSGAN

__all__ = ["RSGAN", "InputError", "load_dataset", "read_dataset"]
