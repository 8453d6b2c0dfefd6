"""NumPy's functions with NumPy's signatures, in a file for each section of its reference."""
