"""Finds the passages that bear on a claim, and chooses what a model reads of them."""
