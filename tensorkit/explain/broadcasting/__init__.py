"""How two shapes meet in an operation, and which gradient each operand gets back."""
