"""Tensors, and the funnel that every op on them goes through."""
