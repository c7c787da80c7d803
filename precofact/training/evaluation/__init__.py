"""Scores predictions against gold rows, and writes the report."""
