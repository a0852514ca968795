"""What `record()` notes of a computational graph and its backward passes, for GraphView to replay."""
