"""Ordinary calls on small tensors, where the time goes on deciding what to do and not on arithmetic."""

SETUP = """
F = torch.nn.functional
torch.manual_seed(0)
x, y, z = torch.rand(8, 16), torch.rand(8, 16), torch.rand(8, 16)
square, cube, row = torch.rand(16, 16), torch.rand(4, 8, 16), torch.rand(16)
tall, wide = torch.rand(16, 8), torch.rand(8, 16, dtype=torch.float64)
counts, labels, mask = torch.randint(10, (8, 16)), torch.randint(16, (8,)), x > 0.5
rows, columns, one = torch.tensor([0, 2, 5]), labels.unsqueeze(1), torch.tensor(1.5)
w, array = torch.rand(8, 16, requires_grad=True), x.numpy().copy()
linear, norm, table = torch.nn.Linear(16, 8), torch.nn.LayerNorm(16), torch.nn.Embedding(16, 8)
"""

CALLS = {
    "Creation": """
        torch.zeros(8, 16)
        torch.ones(8, dtype=torch.int64)
        torch.full((8, 16), 0.5)
        torch.zeros_like(x)
        torch.arange(20)
        torch.linspace(0, 1, 20)
        torch.eye(8)
        torch.tensor([[1.0, 2.0], [3.0, 4.0]])
        torch.from_numpy(array)
    """,
    "Random draws": """
        torch.rand(8, 16)
        torch.randn(8, 16)
        torch.randint(10, (8, 16))
        torch.randperm(20)
        F.dropout(x, 0.1)
    """,
    "Element by element": """
        x * y
        2 * x
        1 - x
        x / 3
        x ** 2
        x + row
        w * x
        -x
        x.exp()
        x.log()
        torch.sigmoid(x)
        x.clamp(0.2, 0.8)
        x > 0.5
        torch.where(mask, x, y)
    """,
    "Mixed dtypes and strides": """
        counts + counts
        counts * x
        x + wide
        mask & mask
        counts.float()
        x + tall.t()
        tall.t().contiguous()
    """,
    "Views": """
        x.view(-1)
        x.reshape(4, 32)
        x.t()
        cube.transpose(1, 2)
        cube.permute(2, 0, 1)
        x.unsqueeze(0)
        cube.flatten(1)
        row.expand(8, 16)
        x.chunk(2, 1)
        w.detach()
    """,
    "Indexing": """
        x[3]
        x[:, 2]
        cube[..., 1:5]
        x[rows]
        x[mask]
        x.gather(1, columns)
        x.masked_fill(mask, 0.0)
        one.item()
    """,
    "Writes": """
        z.add_(y, alpha=0.1)
        z.mul_(1.0)
        z.zero_()
        z.copy_(x)
        z[0] = 1.0
        z[:, :4] = x[:, :4]
    """,
    "Reductions": """
        x.sum()
        x.sum(0)
        x.mean(1, keepdim=True)
        x.max()
        x.max(1)
        x.argmax(1)
        x.std()
        x.norm()
        x.cumsum(1)
        x.topk(3)
    """,
    "Joins and products": """
        torch.cat([x, y])
        torch.stack([x, y])
        x.clone()
        x @ square
        cube @ square
        torch.einsum("ij,jk->ik", x, square)
    """,
    "Layers": """
        linear(x)
        norm(x)
        table(labels)
        F.relu(x)
        F.gelu(x)
        F.softmax(x, dim=1)
        F.cross_entropy(x, labels)
        F.mse_loss(x, y)
    """,
}
