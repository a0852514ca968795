from explain.libraries import torch  # noqa: F401
