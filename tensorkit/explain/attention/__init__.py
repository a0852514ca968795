"""Attention: its weights, where a model computes them, and the steps that lead to them."""
