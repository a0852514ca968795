"""The losses, by the kind of target."""
