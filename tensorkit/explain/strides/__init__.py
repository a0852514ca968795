"""How a shape, strides and an offset read a storage, and what each view operation does to them."""
