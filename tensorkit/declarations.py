"""Names that a lower layer mentions in its annotations, although a higher one defines them.

They are in declarations.pyi, which only type checkers and editors read. So nothing can call upwards through here.
"""
