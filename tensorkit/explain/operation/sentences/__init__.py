"""The words of an OperationView, written from its facts."""
