"""Tracing functions of tensors, to run them as one graph or to export them."""
