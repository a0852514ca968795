"""Indexing one element gives a live 0-d view, so the Python swap idiom loses a value."""

import numpy as np
import torch

queue = torch.tensor([11, 22, 33])
queue[0], queue[2] = queue[2], queue[0]
print(queue)
plain = np.array([11, 22, 33])
plain[0], plain[2] = plain[2], plain[0]
print(plain)
queue = torch.tensor([11, 22, 33])
queue[[0, 2]] = queue[[2, 0]]
print(queue)
head = queue[0]
queue += 100
print(head)
