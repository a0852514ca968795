"""__version__ compares as a version, not as text."""

import torch

print(torch.__version__ >= "2.2", torch.__version__ < "2.5")
try:
    print(torch.__version__ >= (2, 0))
except TypeError as e:
    print(type(e).__name__)
