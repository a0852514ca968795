"""How a training run went, layer by layer."""
