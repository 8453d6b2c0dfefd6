"""Tensors and their storage, and the dispatcher that every op on them goes through."""
