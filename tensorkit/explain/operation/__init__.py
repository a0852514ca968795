"""Which elements of its inputs each element of a result is made from, for any function.

capture.py runs the function once, on copies. experiments.py finds what one of its operations reads, and links.py joins
those findings from the inputs to the results. describing.py adds the arithmetic and the gradients.
"""
