"""A fixture that runs a test on the simulated GPU, and on a real one where there is one."""

import gc
import os

import pytest

import tensorkit as torch
from tensorkit.devices.gpu import nvidia

HAS_REAL_GPU = not isinstance(nvidia.find(), str)
if os.environ.get("TENSORKIT_REQUIRE_GPU") == "1" and not HAS_REAL_GPU:
    raise RuntimeError(f"A real GPU was required: {nvidia.find()}")


@pytest.fixture(params=["simulated", "real"] if HAS_REAL_GPU else ["simulated"])
def gpu(request):
    torch.cuda.simulate(request.param == "simulated")
    yield request.param
    torch.set_default_device(None)
    torch.cuda.simulate(False)


@pytest.fixture
def simulated():
    gc.collect()
    torch.cuda.simulate()
    yield torch.devices.registry.gpu()
    torch.set_default_device(None)
    torch.cuda.simulate(False)
