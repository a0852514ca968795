"""The exercises of the lesson "Embeddings and einsum"."""

from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


@exercise(
    inputs=lambda torch: [
        (torch.tensor([2, 0, 2]), torch.tensor([[1.0, 2.0], [3.0, 4.0], [10.0, 20.0]]), 4),
        (torch.tensor([1, 1, 0, 1]), mixed(torch, 4, 3), 2),
        (torch.tensor([3]), mixed(torch, 1, 1), 5),
    ],
    hints=[
        "Start from zeros in the table's shape: `vocabulary_size` rows, each as long as a row of `output_grad`.",
        "For each position `t`, add `output_grad[t]` to row `tokens[t]`.",
    ],
)
def table_gradient(tokens: Tensor, output_grad: Tensor, vocabulary_size: int) -> Tensor:
    gradient = torch.zeros(vocabulary_size, output_grad.shape[1])
    for t in range(len(tokens)):
        gradient[tokens[t]] += output_grad[t]
    return gradient


@table_gradient.mistake(
    "A repeated token kept only one of its gradients. `=` does that, and so does one `+=` with all the tokens as "
    "its index. Add them one position at a time."
)
def _(tokens: Tensor, output_grad: Tensor, vocabulary_size: int) -> Tensor:
    gradient = torch.zeros(vocabulary_size, output_grad.shape[1])
    gradient[tokens] += output_grad
    return gradient


@table_gradient.mistake("That counts the tokens, which is right only for a plain sum. Add the rows of `output_grad`.")
def _(tokens: Tensor, output_grad: Tensor, vocabulary_size: int) -> Tensor:
    gradient = torch.zeros(vocabulary_size, output_grad.shape[1])
    for token in tokens:
        gradient[token] += 1
    return gradient


@exercise(
    inputs=lambda torch: [
        (torch.arange(8.0).reshape(2, 2, 2), mixed(torch, 2, 2, 2)),
        (mixed(torch, 2, 3, 4), mixed(torch, 2, 5, 4).flip(2)),
        (mixed(torch, 1, 1, 3), mixed(torch, 1, 2, 3)),
    ],
    hints=[
        "The shapes in the task give you the letters. The two time axes need different ones.",
        "A dot product sums over the channels, so `c` is in both inputs and not in the result.",
    ],
)
def dot_products(first: Tensor, second: Tensor) -> Any:
    return torch.einsum("btc,bsc->bts", first, second)


@dot_products.mistake("The last two axes are swapped. The positions of `first` come first.")
def _(first: Tensor, second: Tensor) -> Any:
    return torch.einsum("btc,bsc->bst", first, second)


@dot_products.mistake("One letter for both time axes pairs each position only with itself. Give them two.")
def _(first: Tensor, second: Tensor) -> Any:
    return torch.einsum("btc,btc->bt", first, second)


@dot_products.mistake("With two letters, each channel axis is summed by itself. A dot product pairs them up.")
def _(first: Tensor, second: Tensor) -> Any:
    return torch.einsum("btc,bsd->bts", first, second)


@dot_products.mistake("That sums over the batch too. Keep `b` in the result.")
def _(first: Tensor, second: Tensor) -> Any:
    return torch.einsum("btc,bsc->ts", first, second)


@exercise(
    inputs=lambda torch: [
        (mixed(torch, 2, 3, 3), torch.tensor([[0, 2, 1], [1, 1, 0]])),
        (mixed(torch, 3, 2, 4), torch.tensor([[3, 0], [1, 2], [0, 0]])),
        (mixed(torch, 1, 4, 2), torch.tensor([[1, 0, 0, 1]])),
    ],
    hints=[
        "`F.cross_entropy` takes logits of shape `(N, V)` with targets of shape `(N,)`. Here N is B times T.",
        "`logits.flatten(0, 1)` merges the first two axes. Flatten the targets too.",
    ],
)
def sequence_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())


@sequence_loss.mistake("`F.cross_entropy` takes the softmax itself. Give it the logits.")
def _(logits: Tensor, targets: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(logits.softmax(dim=-1).flatten(0, 1), targets.flatten())


@sequence_loss.mistake("That takes the positions for the classes. When T equals V, there is not even an error.")
def _(logits: Tensor, targets: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(logits, targets)


@sequence_loss.mistake("`reshape` and `view` do not move an axis: they mix up the logits. Use `transpose(1, 2)`.")
def _(logits: Tensor, targets: Tensor) -> Tensor:
    batch, time, classes = logits.shape
    return torch.nn.functional.cross_entropy(logits.reshape(batch, classes, time), targets)


@sequence_loss.mistake("That is the loss of the last position only. In training, every position counts.")
def _(logits: Tensor, targets: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(logits[:, -1], targets[:, -1])


@exercise(
    inputs=lambda torch: [
        (torch.tensor([[1, 2, 3, 4]]), 3),
        (torch.tensor([[5, 1, 4], [2, 7, 3]]), 4),
        (torch.tensor([[6], [2]]), 2),
    ],
    check_sharing=False,
    hints=[
        "At each position, the target is the next token. Is that token in the window?",
        "A window must end at its own position, so all of the padding belongs on the left.",
    ],
)
def context_windows(tokens: Tensor, context: int) -> Tensor:
    padded = torch.nn.functional.pad(tokens, (context - 1, 0))
    return padded.unfold(1, context, 1)


@context_windows.mistake("Now each window starts at its position, and holds only the future. Pad the other side.")
def _(tokens: Tensor, context: int) -> Tensor:
    return torch.nn.functional.pad(tokens, (0, context - 1)).unfold(1, context, 1)


@context_windows.mistake("That is one window too many. A position's own token fills one place of its window.")
def _(tokens: Tensor, context: int) -> Tensor:
    return torch.nn.functional.pad(tokens, (context, 0)).unfold(1, context, 1)
