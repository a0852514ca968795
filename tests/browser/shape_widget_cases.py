"""Cells that strain the layout of StrideExplorer, BroadcastView and PromotionView."""

IMPORTS = """
import numpy as np, tensorkit as torch
from tensorkit_widgets import BroadcastView, PromotionView, StrideExplorer
x = torch.arange(12).view(3, 4)
p, q = torch.tensor([[10], [20], [30]]), torch.tensor([1, 2, 3, 4])
"""
AWKWARD = [
    "StrideExplorer(torch.arange(24.0).view(2, 3, 4), view=(4, 6)).apply('permute(2, 0, 1)')",
    "big = torch.arange(4096 * 4096).view(4096, 4096) / -7\nStrideExplorer(big).apply('t()[::2]')",
    "StrideExplorer(torch.tensor([2**62, -(2**63)] * 5)).apply('[:3, None].expand(2, 3, 2)')",
    "StrideExplorer(x).apply('[:0]')",
    "BroadcastView(torch.tensor([[[np.nan]], [[-2e-30]]]), torch.arange(12.0).view(3, 4) / 7, '/')",
    "batch, mean = torch.ones(64, 3, 224, 224), torch.ones(3, 1, 1)\nBroadcastView(batch, mean, '-', backward=True)",
    "BroadcastView(torch.arange(12).view(2, 2, 3), np.arange(6).reshape(3, 2), '@')",
    "a_very_long_name_for_a_tensor_indeed = torch.ones(2, 1, 1, 1, 1, 1, 1, 1000)\n"
    "BroadcastView(a_very_long_name_for_a_tensor_indeed, 2**62, '*')",
    "PromotionView('lt', torch.tensor([200, 7], dtype=torch.uint8), 300)",
    "a_very_long_name_for_a_tensor_indeed = torch.tensor([-(2**63)] * 9)\n"
    "PromotionView('div', a_very_long_name_for_a_tensor_indeed, torch.tensor(7), '1.6')",
]
