"""Random programs of views, copies and writes, then backward. Values, sharing, gradients and refusals must agree.

For a long run: TENSORKIT_PROGRAMS=20000 pytest tests/autograd/test_random_programs.py -s
"""

import os
import warnings
from collections import Counter

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from oracle import geometry, pytorch

import tensorkit

VIEWS = """t[0]; t[1:]; t[..., ::2]; t[..., -1]; t[None]; t.t(); t.view(-1); t.reshape(-1); t.squeeze(); t.diagonal()
    t.expand(2, *t.shape); t.unbind()[-1]; t.chunk(2, -1)[0]; t.unfold(-1, 2, 1); t.detach(); t.data; t[...]"""
COPIES = """t.clone(); t * 1; t + 1; t * o; t + o; t.exp().clamp(max=9); t.sin(); t.tanh(); t.contiguous(); t[[0, 0]]
    t.sum(0); t * o.mean(); t.flip(0); torch.cat([t, t]); t.relu()"""
WRITES = """t.add_(1); t.mul_(0.5); t.sin_(); t.tanh_(); t.zero_(); t.fill_(2); t.add_(o); t.mul_(o); t.copy_(o)
    t.mul_(o.mean()); t.add_(o.mean()); t.clamp_(0, 1); t.__setitem__(0, 3); t.__setitem__(-1, o.sum())"""
PHRASES = [
    "modified by an inplace operation",
    "a second time",
    "a view of a leaf",
    "a leaf Variable",
    "returns multiple views",
    "created in no_grad",
    "single memory location",
    "does not require grad",
]

tensors = st.sampled_from([0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 6])  # counted back from the newest
tally = Counter()


def one_of(lines):
    return st.sampled_from([each.strip() for each in lines.replace("\n", ";").split(";")])


def attempt(action):
    try:
        with warnings.catch_warnings(action="ignore"):
            return action(), None
    except (RuntimeError, IndexError) as error:
        return None, (type(error), next((each for each in PHRASES if each in str(error)), "other"))


class Program(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.pools = {}
        for torch in (pytorch(), tensorkit):
            numbers = torch.arange(1, 7, dtype=torch.float64).view(2, 3) / 7
            w, u = numbers.clone().requires_grad_(), numbers[0].cos().requires_grad_()
            self.pools[torch] = [w, u, numbers.clone(), u.sin(), w + 1]
        tally["programs"] += 1

    def run(self, code, first, second=0, tracked=True, keep=False):
        refusals = []
        for torch, pool in self.pools.items():
            names = {"torch": torch, "t": pool[-1 - first % len(pool)], "o": pool[-1 - second % len(pool)]}
            with torch.set_grad_enabled(tracked):
                result, refusal = attempt(lambda: eval(code, names))  # noqa: B023
            refusals.append(refusal)
            if keep and not refusal:
                pool.append(result)
        # A step can have two faults, such as clashing shapes and a stale view, and then either may be reported.
        assert refusals[0] == refusals[1] or (all(refusals) and "other" in (refusals[0][1], refusals[1][1])), code
        tally[refusal[1] if refusal else "backward passes" if "backward" in code else "other steps"] += 1

    @rule(code=one_of(VIEWS), first=tensors, tracked=st.sampled_from([True] * 7 + [False]))
    def view(self, code, first, tracked):
        self.run(code, first, tracked=tracked, keep=True)

    @rule(code=one_of(COPIES), first=tensors, second=tensors)
    def compute(self, code, first, second):
        self.run(code, first, second, keep=True)

    @rule(code=one_of(WRITES), first=tensors, second=tensors, tracked=st.sampled_from([True] * 4 + [False]))
    def write(self, code, first, second, tracked):
        pool = self.pools[tensorkit]
        target, other = pool[-1 - first % len(pool)], pool[-1 - second % len(pool)]
        if not self.depends_on_order(code, target, other):
            self.run(code, first, second, tracked)

    @staticmethod
    def depends_on_order(code, target, other):
        """PyTorch misses overlaps that involve a tensor with gaps, and its result is then undefined."""
        if tensorkit.core.strides.is_dense(target._geometry) and tensorkit.core.strides.is_dense(other._geometry):
            return False
        row = tensorkit.arange(target.untyped_storage().nbytes() // 8)
        repeats = row.as_strided(*target._geometry).unique().numel() < target.numel() and 0 not in target.stride()
        return repeats or ("(o)" in code and np.shares_memory(target._array, other._array))

    @rule(first=tensors, retain=st.sampled_from([True, True, False]))
    def backward(self, first, retain):
        weights = "torch.arange(1, t.numel() + 1).view(t.shape)"
        self.run(f"(t * {weights}).sum().backward(retain_graph={retain})", first)

    def everything_agrees(self):
        theirs, ours = self.pools.values()
        assert self.described(ours) == self.described(theirs)
        assert [each.grad is None for each in ours[:2]] == [each.grad is None for each in theirs[:2]]
        np.testing.assert_allclose(self.numbers(ours), self.numbers(theirs), 1e-6, 1e-9)

    @staticmethod
    def numbers(pool):
        grads = [each.grad for each in pool[:2] if each.grad is not None]
        return np.concatenate([np.ravel(each.tolist()) for each in pool + grads])

    @staticmethod
    def described(pool):
        addresses = [each.untyped_storage().data_ptr() if each.numel() else 0 for each in pool]
        return [
            (geometry(each), addresses.index(address), each._version, each.requires_grad)
            for each, address in zip(pool, addresses, strict=True)
        ]

    def teardown(self):
        for first in range(len(self.pools[tensorkit]) - 3):
            self.backward(first, retain=True)
        self.everything_agrees()
        names = [[attempt(lambda t=t: type(t.grad_fn).__name__) for t in pool] for pool in self.pools.values()]
        assert names[1] == names[0]


def test_random_programs():
    pytorch()
    count = int(os.environ.get("TENSORKIT_PROGRAMS", 200))
    run_state_machine_as_test(
        Program, settings=settings(max_examples=count, stateful_step_count=12, report_multiple_bugs=False)
    )
    print(dict(tally))
    assert tally["backward passes"] > count / 4
    assert tally["modified by an inplace operation"] > 0
