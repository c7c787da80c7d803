"""Finds the parts of long evidence that bear on a claim or a question."""
