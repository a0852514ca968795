"""OperationView: which elements of its inputs each element of a result is made from."""
