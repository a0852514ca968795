"""TrainingView: the loss, and the activations, gradient and update of each layer."""
