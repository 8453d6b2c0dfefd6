"""Tensors, their operators and methods, and the array functions."""

import eagerops as eo

x = eo.ones((2, 3))

x.shpae  # wrong
eo.sofmax(x)  # wrong
