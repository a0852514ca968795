"""Lines that learners write, each with the kinds of its steps. `lib` is tensorkit, PyTorch or NumPy."""

SETUP = """
import copy
import numpy as np
x = lib.arange(6.0).reshape(2, 3)
v = lib.arange(4)
mask = x > 2
data = [lib.zeros(2) for _ in range(2)]
data += [None] * 48 + [lib.zeros(2)]  # Further in than a snapshot looks.
def poke(t): t[0] = 7
def same(t): return t
def twin(t): return copy.deepcopy(t)
"""


def table(text):
    """Each row is `kinds | code`, with `\\n` for a new line."""
    rows = (row.split("|", 1) for row in text.strip().splitlines())
    return [(code.strip().replace("\\n", "\n"), kinds.split()) for kinds, code in rows]


EVERYWHERE = table(r"""
view | y = x[0]
view | y = x[:, 1:]
view | y = x[...]
view | y = x[None]
view | y = x.T
view | y = x.reshape(3, 2)
view | y = x.swapaxes(0, 1)[1]
view | y = lib.broadcast_to(v, (3, 4))
view | x = x[1:]
view | x[0]
view | a, b = x
view | rows = [row for row in x]
view | y = data[50][1:]
view | y: object = x[0]
view | d = {"row": x[0]}
view | y = x[:0]
view | y = x[0] if len(x) else x + 1
view | print((y := x[0]).shape)
alias | y = x
alias | x = x
alias | a = b = x
alias | x, v = v, x
alias | y = data[50]
alias | y = same(x)
alias | both = [x, v]
copy | y = x[mask]
copy | y = x[[0, 1]]
copy | y = x[:, [0, 2]]
copy | y = x[x > 2][1:]
copy | y = x.T.reshape(-1)
copy | y = x.T.flatten()
copy | y = copy.deepcopy(x)
copy | y = twin(x)
copy | y = lib.stack([x, x])
copy | y = lib.tile(v, (2,))
copy | x = x[mask]
other copy new view | kept = []\nkept.append(x[mask])\nkept.extend([x + 1])\nkept += [x[0]]
new | y = x + 1
new | y = x * 1
new | y = -x
new | y = x > 2
new | y = x @ x.T
new | y = x.sum()
new | y = x.sum(0)
new | y = lib.zeros(3)
new | y = lib.zeros(0)
new | y = lib.zeros_like(x)
new | y = lib.arange(6).reshape(2, 3)
new | y = (x + 1)[mask]
new | y = (x + 1).T
new | y = lib.where(mask, x, x)
new | x = x + 1
new | x + 1
other new | t = 0\nt += x
write | x += 1
write | x += 0
write | x *= x
write | x[0] = 1
write | x[0, 0] = 0
write | x[0][1] = 9
write | x[:] = x
write | x[mask] = 0
write | x[mask] += 1
write | x[0][mask[1]] = 3
write | x[[0, 1], [0, 1]] = 5
write | x.T[0] = 4
write | v[0], v[1] = v[1], v[0]
write | poke(x)
write | lib.add(x, 0, out=x)
write | data[1] += 1
write | data[50][0] = 0
write | data[50] += 1
other new write | sums = [0]\nsums[0] += x\nsums[0] += x
other | x[mask][0] = 1
other | x[[0]][0] += 1
other | (x + 1)[0] = 1
other | n = 3
other | n = x.shape
other | n = x.tolist()
other | n = x[0, 0].item()
other | print(x + 1)
other | x
other | del x
other | import math
other | assert x.ndim == 2
view write | y = x[0]; y += 1
view other write | y = x[0]\ndel x\ny[0] = 1
view write view write | for row in x:\n    row += 1
view new view new | for row in x:\n    row = row + 1
other write other write | for i in range(2):\n    x[i] = i
alias other alias other | for t in data[1::49]: pass
other | for i in []:\n    x[i] = i
other view | if x.sum() < 0:\n    y = x + 1\nelse:\n    y = x[0]
other write other write other | while v[0] < 2:\n    v += 1
other other other other other other | for i in range(9):\n    if i: break\n    continue
new new new new | y = x + 1\ny = y + 1\ny = y + 1\ny = y + 1
new other new | y = x + 1\ndel y\ny = x + 1
other write | def f():\n    x[0] = 9\nf()
other other view | try:\n    x[9]\nexcept IndexError:\n    pass\n    y = x[0]
other view | match 1:\n    case 1:\n        y = x[0]
""")

TENSORS = table(r"""
view | y = x.view(6)
view | y = x.view(2, 3)
view | y = x.t()
view | y = x[0, 0]
view | y = x.detach()
view | y = x.data
view | y = x.numpy()
view | x = x.detach()
view | y = v.expand(2, 4)
view | y = x.permute(1, 0).unsqueeze(0)
view | a, b = v.chunk(2)
view | parts = v.split(2)
view other view other | for part in v.split(2): pass
view | y = x.view(lib.int32)
alias | y = x.contiguous()
alias | x = x.contiguous()
alias | y = x.float()
alias | y = x.to(lib.float32)
alias | y = x.cpu()
alias | y = v.flatten()
alias | y = lib.as_tensor(x)
alias | y = x.requires_grad_()
copy | y = x.clone()
copy | y = lib.clone(x)
copy | y = x.detach().clone()
copy | y = x.clone().detach()
copy | y = x.t().contiguous()
copy | y = x.t().contiguous().view(-1)
copy | y = x.double()
copy | y = x.to(lib.int64)
copy | y = x.flip(0)
copy | y = v.repeat(2)
copy | y = x.index_select(0, v[:1])
copy | y = x.numpy().copy()
copy | y = lib.tensor(x.numpy())
copy | ys = [row.clone() for row in x]
new | y = lib.tensor([1, 2])
new | y = lib.tensor([1, 2]).float()
new | y = lib.from_numpy(np.ones(3))
new | y = (x > 0).float()
new | y = x.abs()
new | y = x.add(0)
new | y = x.max(0).values
new | top, where = x.max(0)
new | y = (x + 1).add_(1)
new | y = lib.empty(3).fill_(1)
write | x.add_(1)
write | x.add_(0)
write | y = x.mul_(2)
write | x[0].zero_()
write | x.copy_(x + 1)
write | x.data += 1
write | x.data.zero_()
write | x.numpy()[0] = 5
write | x.numpy().fill(1)
new | x.data = x + 1
copy view | y = x.clone(); x.data = y
other | x.t_()
other | x.resize_(9)
other | x.unsqueeze_(0)
other | x.requires_grad_()
other | x[mask].zero_()
other | x.t().reshape(-1)[0] = 1
other | x.clone().add_(1)
new view write new copy | a = np.ones(3)\nt = lib.from_numpy(a)\na += 1\na = a + 1\nu = t[[0, 2]]
new view | a = np.ones(3)\na = lib.from_numpy(a)
new view | t = lib.ones(3)\nt = t.numpy()
new new write | w = lib.ones(2, requires_grad=True)\nw.sum().backward()\nw.sum().backward()
other new other write | x.requires_grad_()\nx.sum().backward()\nwith lib.no_grad(): x -= x.grad
other new other new | x.requires_grad_()\nx.sum().backward()\nx.grad = None\nx.sum().backward()
""")

ARRAYS = table(r"""
view | y = x[::-1]
view | y = x.ravel()
view | y = x.view()
alias | y = np.asarray(x)
other | x.resize(3, 2)
alias | y = x.astype(float, copy=False)
copy | y = x.copy()
copy | y = x.flatten()
copy | y = np.array(x)
copy | y = x.astype(int)
copy | y = x[0, 0]
new | y = np.sort(v)
write | v.sort()
write | np.copyto(x, x)
write | np.add.at(v, [0], 1)
other | y = np.lib.stride_tricks.as_strided(v, (9,), (8,))
""")
