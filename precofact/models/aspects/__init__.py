"""Asks who, what, when, where and why of the claim and the evidence, and compares the answers."""
