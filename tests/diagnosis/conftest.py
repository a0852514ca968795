import gc

import pytest
from explain.libraries import torch  # noqa: F401


@pytest.fixture(autouse=True)
def quick_collections():
    """A diagnosis collects garbage once if graphs seem to accumulate. It need not search all of pytest and PyTorch."""
    gc.freeze()
    yield
    gc.unfreeze()
