"""Notes that are taken while code runs: operations, backward passes and transfers between devices."""
