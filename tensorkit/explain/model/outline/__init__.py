"""The boxes of the picture, and the links between them. Repeats are folded, and long lists cut into sections."""
