"""The modules that stand for PyTorch's of the same name."""

_UNDER_THE_TOP = """
    accelerator amp autograd autograd.functional autograd.graph backends compiler cuda cuda.amp distributions func jit
    linalg nn nn.attention nn.functional nn.init nn.parameter nn.utils nn.utils.rnn optim optim.lr_scheduler
    optim.swa_utils overrides random return_types serialization testing utils utils.checkpoint utils.data utils.hooks
"""
LIKE_PYTORCH = ["tensorkit", *(f"tensorkit.{name}" for name in _UNDER_THE_TOP.split())]


def in_pytorch(module_name):
    return module_name.replace("tensorkit", "torch")
