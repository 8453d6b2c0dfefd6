"""The functions of `eagerops.linalg`. Each algorithm works on a whole stack of matrices at once."""
