"""Combines the members' probabilities: the paper's Section 3.3.3, made to generalise."""
