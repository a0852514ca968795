"""Data sets, and serving them in batches."""

from ...missing import module_getattr
from .collate import default_collate
from .datasets import Dataset, IterableDataset, Subset, TensorDataset, random_split
from .loader import DataLoader
from .samplers import RandomSampler, Sampler, SequentialSampler, SubsetRandomSampler, WeightedRandomSampler

__all__ = [
    "DataLoader",
    "Dataset",
    "IterableDataset",
    "RandomSampler",
    "Sampler",
    "SequentialSampler",
    "Subset",
    "SubsetRandomSampler",
    "TensorDataset",
    "WeightedRandomSampler",
    "default_collate",
    "random_split",
]

__getattr__ = module_getattr(globals())
