"""Where memory is limited, a typo gets an error and the kernel lives."""

import copy
import os
import subprocess
import sys

import psutil
import pytest

import tensorkit as torch
from tensorkit.devices import memory_limit

MIB = 2**20
N = 20_000

# Each would take 1.5 GiB or more.
TYPOS = """
torch.ones(N, N); torch.randn(N, N); torch.eye(N); torch.arange(N * N); torch.randperm(N * N); torch.nn.Linear(N, N)
column + row; column / row; column.add(row); column > row; column.long() * row; torch.where(column > 0, row, 0.0)
column @ row[None]; torch.outer(row, row); torch.bmm(column[None], row[None, None]); torch.cdist(column, column)
torch.diag(row); row.repeat(N, 1); F.one_hot(torch.arange(N)); F.pad(column, (0, N)); F.embedding(zeros, row[None])
F.conv1d(row[None, None], column[:, None]); F.max_pool2d(torch.ones(1, 1, 300, 300), 100, 1)
row[None][zeros]; row[None].index_select(0, zeros); wide.contiguous(); wide.exp(); wide.double()
"""
# The same, where it is NumPy that asks for the memory.
TYPOS_FOR_LINUX = """
torch.stack([row] * N); wide.softmax(0); wide.sort(); wide.var(); wide.unique(); torch.linalg.svd(column)
"""


def cases(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split(";")]


@pytest.fixture
def room(monkeypatch):
    """Leave this process so many MiB."""
    monkeypatch.delenv("JPY_PARENT_PID", raising=False)
    return lambda mib: monkeypatch.setenv("MEM_LIMIT", str(psutil.Process().memory_info().rss + mib * MIB))


@pytest.mark.parametrize("typo", cases(TYPOS) + cases(TYPOS_FOR_LINUX) * (sys.platform == "linux"))
def test_a_tensor_that_cannot_fit_is_refused_with_its_size_and_the_limit(room, typo):
    row, zeros = torch.ones(N), torch.zeros(N, dtype=torch.int64)
    names = {"torch": torch, "F": torch.nn.functional, "N": N, "row": row, "zeros": zeros}
    names |= {"column": torch.ones(N, 1), "wide": row.expand(N, N)}
    room(200)
    with pytest.raises(RuntimeError, match=r"(?s)can't allocate memory.* [\d.]+ [MG]iB.*limited to [\d.]+ [MG]iB"):
        eval(typo, names)


def test_what_is_already_held_counts(room):
    room(150)
    held = torch.ones(80 * MIB, dtype=torch.uint8)
    for twin in (lambda: held + held, held.clone, lambda: copy.deepcopy(held)):
        with pytest.raises(RuntimeError, match="limited to"):
            twin()
    assert held.sum() == 80 * MIB


def test_a_random_tensor_needs_little_more_than_its_own_size(room):
    room(100)
    assert torch.randn(10 * MIB).shape == (10 * MIB,)


@pytest.mark.parametrize(
    ("draw", "last_three"),
    [
        (lambda count: torch.rand(count), "tensor([0.0258, 0.5179, 0.4353])"),
        (lambda count: torch.randn(count), "tensor([-0.1310, -1.4475, -0.2331])"),
        (lambda count: torch.randint(1000, (count,)), "tensor([645, 367, 463])"),
    ],
)
def test_a_large_tensor_drawn_in_pieces_has_pytorchs_numbers(draw, last_three):
    torch.manual_seed(0)
    assert str(draw(200_003)[-3:]) == last_three


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux gets a fence.")
def test_the_fence_is_taken_down_again(room):
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    room(100)
    with pytest.raises(RuntimeError, match="no room"):
        torch.ones(N).expand(N, N).logsumexp(0)
    assert resource.getrlimit(resource.RLIMIT_DATA) == before


def test_mem_limit_covers_the_server_too():
    code = "from tensorkit.devices import memory_limit as m; print(m.limit() - m.remaining())"
    alone = {name: value for name, value in os.environ.items() if name != "JPY_PARENT_PID"} | {"MEM_LIMIT": str(2**33)}
    used = [
        int(subprocess.check_output([sys.executable, "-c", code], env=each))
        for each in (alone, alone | {"JPY_PARENT_PID": str(os.getpid())})
    ]
    assert used[1] - used[0] > psutil.Process().memory_info().rss / 2


CGROUPS = {
    "version 2, limited further out": (
        "0::/pod/kernel",
        {
            "pod/kernel/memory.max": "max",
            "pod/memory.max": 1000,
            "pod/memory.current": 700,
            "pod/memory.stat": "anon 400\nactive_file 100\ninactive_file 200",
        },
    ),
    "version 1, in a container that sees only its own": (
        "5:cpu:/elsewhere\n4:memory:/docker/1234",
        {
            "memory/memory.limit_in_bytes": 1000,
            "memory/memory.usage_in_bytes": 700,
            "memory/memory.stat": "inactive_file 1\ntotal_inactive_file 300",
        },
    ),
}


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def lay_out(memberships, files):
        for name, text in {"memberships": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n", encoding="utf-8")

    monkeypatch.delenv("MEM_LIMIT", raising=False)
    monkeypatch.setattr(memory_limit, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(memory_limit, "_CGROUPS", tmp_path)
    memory_limit._limited_cgroups.cache_clear()
    yield lay_out
    memory_limit._limited_cgroups.cache_clear()


@pytest.mark.parametrize("kind", CGROUPS)
def test_a_cgroups_limit_is_found_and_cached_files_do_not_count(cgroups, kind):
    cgroups(*CGROUPS[kind])
    assert (memory_limit.limit(), memory_limit.remaining()) == (1000, 600)


@pytest.mark.parametrize("announced", ["", "0", "2G"])
def test_no_limit_is_none(cgroups, monkeypatch, announced):
    cgroups("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096, "memory/memory.stat": "cache 0"})
    monkeypatch.setenv("MEM_LIMIT", announced)
    assert (memory_limit.limit(), memory_limit.remaining()) == (None, None)
