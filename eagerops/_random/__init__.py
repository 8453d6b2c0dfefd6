"""A counter-based generator, made of ordinary ops."""
