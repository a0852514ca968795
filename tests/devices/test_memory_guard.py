"""Memory that goes a little at a time, or to something other than a result, is refused too."""

import subprocess
import sys

import pytest

# In a process of its own, whose size no other test has blurred. Each line must be refused before it passes the limit.
PROGRAM = """
import copy, os, sys
import numpy as np, psutil, tensorkit as torch
from tensorkit.core.op import plans

def keep(make):
    kept = []
    while True:
        kept.append(make())
        assert len(kept) % 500 or process.memory_info().rss < limit, "The limit was passed."

def chain(step):
    total = [step * 1]
    keep(lambda: total.append(total.pop() + step))

process, F = psutil.Process(), torch.nn.functional
block, mask = torch.ones(2**15), torch.ones(100, 100, dtype=torch.bool)
limit = process.memory_info().rss + 44 * 2**20
os.environ["MEM_LIMIT"] = str(limit)
plans.clear()
for _ in range(2000):
    block + block  # A loop that keeps nothing is left alone.
for line in sys.argv[1:]:
    try:
        exec(line, dict(globals()))
    except RuntimeError as error:
        assert "can't allocate memory" in str(error) and "limited to" in str(error), error
    else:
        sys.exit(f"Not refused: {line}")
    assert (block + block).sum() == 2**16, "What was dropped can be used again."
with open("/proc/self/status", encoding="utf-8") as status:
    print(all(int(line.split()[1]) * 1024 < limit for line in status if line.startswith("VmHWM")))
"""
A_LITTLE_AT_A_TIME = """
[torch.ones(2**20) for _ in range(100)]
[each.zero_() for each in [torch.empty(2**20) for _ in range(100)]]
keep(lambda: block * 2)
keep(lambda: torch.ones(100))
keep(lambda: copy.deepcopy(block))
keep(mask.nonzero)
keep(block.tolist)
chain(torch.ones(2, requires_grad=True))
"""
BESIDE_THE_RESULT = """
[torch.empty(2**21) for _ in range(100)]
[torch.ones(1).resize_(2**21) for _ in range(100)]
torch.ones(1).expand(10**6, 1).tolist()
torch.ones(10**6).unbind()
torch.tensor(range(10**6))
np.array(torch.ones(1).expand(10**8))
str(torch.ones(1).expand([6] * 8))
torch.empty(3000, 3000, dtype=torch.int8).t().random_()
F.conv_transpose2d(torch.ones(1, 1, 200, 200), torch.ones(1, 1, 31, 31))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only there is freed memory sure to be handed back.")
@pytest.mark.parametrize("lines", [A_LITTLE_AT_A_TIME, BESIDE_THE_RESULT], ids=["little", "beside"])
def test_it_is_refused_before_the_limit_is_passed(lines, monkeypatch):
    monkeypatch.delenv("JPY_PARENT_PID", raising=False)
    command = [sys.executable, "-c", PROGRAM, *lines.strip().splitlines()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert (done.stderr, done.stdout) == ("", "True\n")
