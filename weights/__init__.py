"""Builds the weights that ship in the package: `python -m weights default` or `accurate`."""
