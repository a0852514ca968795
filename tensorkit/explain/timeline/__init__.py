"""The bytes that are alive after each operation of a block of code, and what they are for."""
