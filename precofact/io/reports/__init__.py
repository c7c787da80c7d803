"""Checked texts as people and build servers read them."""
