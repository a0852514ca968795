"""Adding loss tensors to a running total keeps every step's graph nodes, and item() does not."""

import torch


def count_nodes(tensor):
    seen, todo = set(), [tensor.grad_fn]
    while todo:
        node = todo.pop()
        if node is not None and node not in seen:
            seen.add(node)
            todo.extend(parent for parent, _ in node.next_functions)
    return len(seen)


w = torch.tensor(2.0, requires_grad=True)
as_tensor, as_number = 0, 0
for target in [1.0, 4.0, 7.0]:
    loss = (w - target) ** 2
    loss.backward()
    as_tensor += loss
    as_number += loss.item()
    print(as_tensor, count_nodes(as_tensor), as_number)
