"""What a subclass of Tensor inherits."""


class SubclassMethods:
    """tensorkit/methods.py copies these into `Tensor`."""
