"""The operations, one file for each family. Each operation stands beside its derivative."""
