"""One forward pass of a learner's model, run for the sake of a picture and then undone."""
