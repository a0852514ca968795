"""Statistics of each layer, at iterations that are spread over the whole of a training run."""
