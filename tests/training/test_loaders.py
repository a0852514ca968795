"""Loaders give PyTorch's batches, and leave the random streams as it leaves them."""

import collections
import copy
import gc
import itertools
import pickle
import random
import subprocess
import sys
import types

import numpy as np
import pytest
from networks.comparing import lines, on_both
from oracle import assert_agrees

import tensorkit
from tensorkit.utils import data

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="PyTorch's workers could not pickle these classes")


def scope(torch):
    data = torch.utils.data

    def draws():
        info = data.get_worker_info()
        where = info and (info.id, info.num_workers, info.seed)
        return f"{where} {torch.rand(()).item():.5f} {random.random()} {np.random.rand()} {torch.is_grad_enabled()}"

    class Noisy(data.Dataset):
        def __init__(self):
            self.calls, self.seen, self.total = 0, [], torch.zeros(7)
            self.transform = types.SimpleNamespace(rng=np.random.default_rng(0), ours=torch.Generator())

        def __len__(self):
            return 7

        def __getitem__(self, index):
            self.calls += 1
            self.seen.append(index)
            self.total[index] += 1
            own = self.transform.rng.integers(99), torch.randint(99, (), generator=self.transform.ours).item()
            return f"{index} {draws()} {self.calls} {self.seen} {self.total.tolist()} {own}"

    class Stream(data.IterableDataset):
        start = 0

        def __iter__(self):
            return (f"{each} {draws()}" for each in range(self.start, 7))

    class Eager(data.Sampler):
        def __iter__(self):
            return iter(torch.randperm(6).view(3, 2).tolist())

    def shard(id):
        data.get_worker_info().dataset.start = 3 * id
        np.random.seed(torch.initial_seed() % 2**32)
        torch.manual_seed(id)

    return {**vars(data), **locals()}


LOADERS = """
    DataLoader(Noisy(), 2, True)
    DataLoader(Noisy(), batch_sampler=Eager())
    DataLoader(Stream(), 3, drop_last=True)
    DataLoader(Noisy(), 2, True, num_workers=2)
    DataLoader(Noisy(), None, num_workers=2, worker_init_fn=shard, generator=torch.Generator())
    DataLoader(Noisy(), 1, True, num_workers=2, persistent_workers=True)
    DataLoader(Noisy(), batch_sampler=Eager(), num_workers=1, prefetch_factor=1)
    DataLoader(Stream(), 2, num_workers=3, worker_init_fn=shard, persistent_workers=True)
"""


@needs_fork
@pytest.mark.parametrize("expression", lines(LOADERS))
def test_batches_and_random_streams_are_pytorchs(expression):
    def run(torch):
        random.seed(1)
        np.random.seed(2)
        names = scope(torch)
        loader, seen = eval(expression, names), []
        with torch.no_grad():
            batches = iter(loader)
        seen += [names["draws"](), next(batches)]  # This pass is given up.
        for batch in loader:
            seen += [batch, names["draws"]()]
        return seen, getattr(loader.dataset, "seen", None), getattr(loader.dataset, "start", None)

    ours, theirs = on_both(run)
    assert ours == theirs


CASES = """
    list(DataLoader(TensorDataset(torch.arange(4)), sampler=BatchSampler(range(4), 2, False)))
    list(DataLoader(TensorDataset(torch.arange(4)), None, sampler=BatchSampler(range(4), 2, False)))
    list(DataLoader(TensorDataset(w), 2))
    list(DataLoader(Subset(Batched(), [2, 0]), 2))
    list(DataLoader(StackDataset(a=Batched(), b='xyz'), 2))
    StackDataset(v, 'abc')[1], len(StackDataset(v))
    list(DataLoader(Stream() + Stream(), 3)), len(DataLoader(ChainDataset([Stream()]), 3))
    len(iter(DataLoader(range(5), 2)))
    d = DataLoader(range(3), None); d.collate_fn is default_convert, d.prefetch_factor, d.timeout, d.batch_sampler
    d = DataLoader(type('Long', (Stream,), {'__len__': lambda s: 1})()); list(d)
    s = RandomSampler(range(9), True, 40, g := torch.Generator()); next(iter(s)), torch.rand(1, generator=g), s.num_samples
    default_collate([collections.OrderedDict(a=1)] * 2), default_collate([collections.UserDict(a=1)])
    default_collate([collections.defaultdict(int, a=1.5)]), default_collate([collections.deque([1, 2])])
    default_collate([type({}.keys().mapping)({'a': 1})]), default_collate([range(2)]), default_collate([('a',)])
    default_collate([np.array(['a'])])
    default_convert((1, np.ones(1), [np.float32(2)], 'a', range(2), collections.OrderedDict(a=np.array(['a']))))
    default_convert(v) is v, default_convert(a := np.ones(1)).data_ptr() == a.ctypes.data
    a = [0, 1]; Subset(v, a).indices is a, TensorDataset(v).tensors[0] is v
    a = torch.ones(2, dtype=torch.float64); WeightedRandomSampler(a, 1).weights is a
    next(iter(DataLoader(TensorDataset(x), 2)))[0].zero_().sum(), next(iter(DataLoader(x, None))).zero_(), x
    [len(each) for each in random_split(range(3), [0.9, 0.1])]
    random_split(range(3), [1.5, -0.5])
    StackDataset([1], [1, 2])
    StackDataset([1], a=[1])
    ConcatDataset([Stream()])
    ConcatDataset([[1]])[-2]
    list(ChainDataset([[1]]))
    IterableDataset()
    iter(Sampler())
    RandomSampler(range(3), 100)
    BatchSampler(range(3), 2, 'no')
    list(DataLoader(range(3), timeout=1))
    DataLoader(range(3), timeout=-1)
    DataLoader(range(3), prefetch_factor=2)
    DataLoader(range(3), persistent_workers=True)
    DataLoader(range(3), num_workers=1, multiprocessing_context='threads')
    g = torch.Generator(); _ = torch.randn(1, generator=g); [torch.randn(2, generator=each) for each in (copy.copy(g), g.clone_state(), g)]
    with torch.random.fork_rng(devices=[]): torch.rand(1)
"""  # noqa: E501
SETUP = """import collections; globals().update(vars(torch.utils.data))
Batched = type('Batched', (Dataset,), {'__len__': lambda s: 3, '__getitems__': lambda s, at: [10 * n for n in at]})
Stream = type('Stream', (IterableDataset,), {'__len__': lambda s: 2, '__iter__': lambda s: iter([1, 2])})
"""


@pytest.mark.parametrize("case", lines(CASES))
def test_agrees(case):
    assert_agrees(f"{SETUP}{case}\ntorch.rand(1)")


def test_a_workers_batch_is_no_view_of_the_data_set():
    big = tensorkit.ones(2, 2**18)
    for batch in data.DataLoader(big, None, num_workers=1):
        batch.zero_()
    assert big.all()


def test_workers_share_large_tensors_and_warn_of_a_write_to_one():
    class Scaling(data.TensorDataset):
        def __getitem__(self, index):
            return self.tensors[0][index].mul_(2).data_ptr()

    big = tensorkit.ones(2, 2**18)
    tensorkit.errors.lines._said.clear()
    with pytest.warns(UserWarning, match="wrote in place"):
        assert next(iter(data.DataLoader(Scaling(big), None, num_workers=2))) == big.data_ptr()


def test_a_workers_copy_does_not_close_the_data_sets_file(tmp_path):
    class Lines(data.Dataset):
        def __init__(self, file):
            self.file, self.myself = file, collections.OrderedDict(me=self)

        def __getitem__(self, index):
            return self.myself["me"] is self is data.get_worker_info().dataset

        def __del__(self):
            self.file.close()

    with (tmp_path / "lines").open("wb") as file:
        dataset = Lines(file)
        assert list(data.DataLoader(dataset, None, sampler=[0], num_workers=1)) == [True]
        gc.collect(1)
        assert not file.closed


def test_an_error_in_a_worker_names_it_and_puts_the_streams_back():
    batches = iter(data.DataLoader([1, None, 3], num_workers=2))
    before = tensorkit.get_rng_state(), random.getstate()
    next(batches)
    with pytest.raises(TypeError) as raised:
        next(batches)
    assert raised.value.__notes__ == ["Caught TypeError in DataLoader worker process 1."]
    assert tensorkit.get_rng_state().equal(before[0])
    assert (random.getstate(), data.get_worker_info(), next(batches).item()) == (before[1], None, 3)


def test_a_slow_batch_times_out(monkeypatch):
    monkeypatch.setattr(data.iterators, "time", types.SimpleNamespace(monotonic=itertools.count(0, 5).__next__))
    assert len(list(data.DataLoader(range(2), num_workers=1, timeout=6))) == 2
    with pytest.raises(RuntimeError, match="timed out after 4 seconds"):
        list(data.DataLoader(range(2), num_workers=1, timeout=4))


def test_a_subset_that_overrides_only_getitem_is_obeyed_with_a_warning():
    with pytest.warns(UserWarning, match="PyTorch refuses"):
        subset = type("Sevens", (data.Subset,), {"__getitem__": lambda self, index: 7})(range(3), [0])
    assert list(data.DataLoader(subset)) == [7]


def test_a_copy_of_a_loader_goes_on_as_the_loader_does():
    generator = tensorkit.Generator().manual_seed(0)
    loader = data.DataLoader(range(9), 9, True, num_workers=1, generator=generator)
    list(loader)
    each = [pickle.loads(pickle.dumps(loader)), copy.deepcopy(loader), loader]
    assert len({str(list(one)) for one in each}) == 1


def test_a_generator_pickles_under_pytorchs_name():
    code = "import tensorkit.as_torch, torch, pickle\n"
    code += "print(pickle.loads(pickle.dumps(torch.manual_seed(7))).initial_seed())"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8") == "7\n"
