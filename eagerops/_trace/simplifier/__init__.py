"""Simplifying a fused graph for the CPU, with whatever is known of its inputs' lengths.

`reading` passes each node to a `Block`, which infers its shape, computes it if its inputs are
constants, and else tries the rewrites. `writing` makes a model of what is still needed.
No step reorders arithmetic, and a node that may fail is never dropped.
"""
